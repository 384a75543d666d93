// Host functions take their turn in a stream: here the device and the host work on one array by turns.
#include "common.h"

constexpr int n = 1024, rounds = 8;

__global__ void twice(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

void add_one(void* values) {
  for (int i = 0; i < n; i++) static_cast<int*>(values)[i] += 1;
}

// A callback is a host function that is also told the stream's status.
void note_status(hipStream_t, hipError_t status, void* out) { *static_cast<hipError_t*>(out) = status; }

int main() {
  int* values;
  HIP_CHECK(hipHostMalloc(&values, n * sizeof(int)));
  for (int i = 0; i < n; i++) values[i] = i;
  hipStream_t stream;
  HIP_CHECK(hipStreamCreate(&stream));

  for (int round = 0; round < rounds; round++) {
    twice<<<n / 256, 256, 0, stream>>>(values);
    HIP_CHECK(hipGetLastError());
    HIP_CHECK(hipLaunchHostFunc(stream, add_one, values));
  }
  static hipError_t status = hipErrorUnknown;
  HIP_CHECK(hipStreamAddCallback(stream, note_status, &status, 0));
  HIP_CHECK(hipStreamSynchronize(stream));
  // Unless the last callback has run, host functions may still need the array.
  if (status != hipSuccess) return verdict("the callback's status", 1);

  size_t wrong = 0;
  for (int i = 0; i < n; i++) wrong += values[i] != (i << rounds) + (1 << rounds) - 1;
  HIP_CHECK(hipStreamDestroy(stream));
  HIP_CHECK(hipHostFree(values));
  return verdict("8 rounds between device and host", wrong);
}

// Events do two jobs: one stream waits for another's result, and the pair of them is timed.
#include "common.h"

constexpr int n = 1 << 20;

__global__ void produce(int* values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = 3 * i;
}

__global__ void consume(const int* values, int* reversed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  reversed[i] = values[n - 1 - i];
}

int main() {
  int *values, *reversed;
  HIP_CHECK(hipMalloc(&values, n * sizeof(int)));
  HIP_CHECK(hipMalloc(&reversed, n * sizeof(int)));
  hipStream_t producer, consumer;
  HIP_CHECK(hipStreamCreateWithFlags(&producer, hipStreamNonBlocking));
  HIP_CHECK(hipStreamCreateWithFlags(&consumer, hipStreamNonBlocking));
  hipEvent_t start, produced, stop;
  HIP_CHECK(hipEventCreate(&start));
  HIP_CHECK(hipEventCreate(&stop));
  HIP_CHECK(hipEventCreateWithFlags(&produced, hipEventDisableTiming));

  // The first round also loads the kernels, so the second is the one to time.
  for (int round = 0; round < 2; round++) {
    HIP_CHECK(hipEventRecord(start, producer));
    produce<<<n / 256, 256, 0, producer>>>(values);
    HIP_CHECK(hipEventRecord(produced, producer));
    HIP_CHECK(hipStreamWaitEvent(consumer, produced, 0));
    consume<<<n / 256, 256, 0, consumer>>>(values, reversed);
    HIP_CHECK(hipGetLastError());
    HIP_CHECK(hipEventRecord(stop, consumer));
    HIP_CHECK(hipEventSynchronize(stop));
  }
  const auto got = to_host(reversed, n);
  float milliseconds = 0;
  HIP_CHECK(hipEventElapsedTime(&milliseconds, start, stop));
  std::printf("the two kernels took %.3f ms\n", milliseconds);

  for (hipEvent_t event : {start, produced, stop}) HIP_CHECK(hipEventDestroy(event));
  for (hipStream_t stream : {producer, consumer}) HIP_CHECK(hipStreamDestroy(stream));
  for (int* array : {values, reversed}) HIP_CHECK(hipFree(array));
  size_t wrong = !(milliseconds > 0);
  for (int i = 0; i < n; i++) wrong += got[i] != 3 * (n - 1 - i);
  return verdict("hand-over between two streams", wrong);
}

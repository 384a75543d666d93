// The least that a HIP program does: one kernel, and its result.
#include <hip/hip_runtime.h>

__global__ void answer(int* out) { out[threadIdx.x] = 11 + threadIdx.x; }

int main() {
  int *out, results[32] = {};
  if (hipMalloc(&out, sizeof results) != hipSuccess) return 1;
  answer<<<1, 32>>>(out);
  return hipMemcpy(results, out, sizeof results, hipMemcpyDeviceToHost) != hipSuccess || results[31] != 42;
}

// A code object for `modules` to load.
#include <hip/hip_runtime.h>

__device__ int offset = 100;
__managed__ int total = 7;

extern "C" __global__ void scale(int* values, char factor, double bias) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  values[index] = index * factor + int(bias) + offset;
}

extern "C" __global__ void add_to_total() { total += 1; }

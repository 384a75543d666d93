// A library with kernels, for `teardown` to open and close.
#include <hip/hip_runtime.h>

__device__ int launches;
__global__ void count(int* result) { *result = ++launches; }

extern "C" void launch_count(int* result, hipStream_t stream) { count<<<1, 1, 0, stream>>>(result); }

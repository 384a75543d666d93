// relocatable_1.o is this file, from release 0.1: hipcc -fgpu-rdc -fPIC -c
#include <hip/hip_runtime.h>

#include "relocatable.h"

DEFINE(stored)

__device__ int stored_checks_current() { return CHECK(current); }

__device__ int stored_count = 5;
__global__ __launch_bounds__(64) void stored_kernel(Pair pair, int* out) {
  *out = pair.second + stored_count + __builtin_amdgcn_readfirstlane(blockDim.x);
}

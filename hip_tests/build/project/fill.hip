// A kernel that, under SEPARATE, needs device code from another file.
#include <hip/hip_runtime.h>

#ifndef __HIPZE__
#error "these are not hipze's headers"
#endif

#if defined(ARCHITECTURE) && defined(__HIP_DEVICE_COMPILE__)
static_assert(ARCHITECTURE, "this is not the architecture that CMake was given");
#endif

#ifdef SEPARATE
extern __device__ int base;
__device__ int triple(int x);
#else
#include "triple.cu"
#endif

extern "C" __global__ void fill(int* cells) { cells[threadIdx.x] = base + triple(threadIdx.x); }

extern "C" void launch_fill(int* cells) { fill<<<1, 4>>>(cells); }

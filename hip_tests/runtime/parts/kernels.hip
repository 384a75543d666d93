// A code object for `modules` to load.
#include <hip/hip_runtime.h>
#include <hip/texture_types.h>

__device__ int offset = 100;
__managed__ int total = 7;

extern "C" __global__ void scale(int* values, char factor, double bias) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  values[index] = index * factor + int(bias) + offset;
}

extern "C" __global__ void add_to_total() { total += 1; }

texture<int> lookup;

extern "C" __global__ void find_lookup(hipTextureObject_t* object) { *object = lookup.textureObject; }

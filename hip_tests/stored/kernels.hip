// The source of the stored modules, which use each part of the kernel convention. When the convention gets a new version
// N, add `hipcc -O2 --genco kernels.hip -o convention_N.co`, with what makes it use that version: for 2, that was
// `--offload-arch=gfx90a`. Never rebuild an old one: users keep theirs.
#include <hip/hip_runtime.h>

struct Large { int values[600]; };

__device__ int table[3] = {10, 20, 30};
__device__ int* cursor = table + 1;
__constant__ int scale;

extern "C" __global__ void direct(char offset, int* out) {
  extern __shared__ int cells[];
  const int id = threadIdx.y * blockDim.x + threadIdx.x;
  cells[id] = __shfl_xor(id, 1) * scale;
  __syncthreads();
  out[id] = cells[63 - id] + *cursor + offset;
}

extern "C" __global__ void spilled(Large large, int* out) {
  int* volatile cell = static_cast<int*>(malloc(sizeof(int)));
  *cell = large.values[599];
  printf("%s %d\n", "stored", *cell);
  *out = *cell;
  free(cell);
}

extern "C" __global__ void trapping() { __builtin_trap(); }

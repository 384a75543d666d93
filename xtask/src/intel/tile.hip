// A small program with a matrix product that only some warps come to, for `matrices.rs`.
#include <hip/hip_runtime.h>

using Halves = _Float16 __attribute__((ext_vector_type(16)));
using Floats = float __attribute__((ext_vector_type(8)));

extern "C" __global__ void one_tile(Floats* sums, const Halves* factors) {
  if (sums[threadIdx.x][0] < 0) return;
  sums[threadIdx.x] = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(factors[threadIdx.x % 16], factors[16], sums[threadIdx.x]);
}

int main() {
  Floats* memory;
  if (hipMalloc(&memory, 1 << 20) != hipSuccess) return 2;
  one_tile<<<1, 32>>>(memory, (Halves*)(memory + 32));
  return hipGetLastError() == hipSuccess ? 0 : 2;
}

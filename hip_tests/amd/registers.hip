// What gfx9 does with registers and modes: preloaded arguments, indexed arrays, pairs of floats and of halves, DPP
// of 64 bits, and a division that turns flushing off for a while.
#include "check.h"

using Sixteen = int __attribute__((ext_vector_type(16)));
using Pair = float __attribute__((ext_vector_type(2)));

__global__ void indexed(Sixteen* rows, int from, char to, long added) {
  Sixteen row = rows[threadIdx.x];
  row[to] = row[from] + added;
  row[row[0] % 16] += 1000;
  rows[threadIdx.x] = row;
}

__global__ void pairs(Pair* values, Pair factor, float divisor) {
  const Pair own = values[threadIdx.x], product = own.yx * factor + 0.5f;
  values[threadIdx.x] = {product.x, product.y / divisor};
}

// Each half of a word counts the threads, in steps of its own.
__global__ void packed_sums(unsigned* words) {
  using Halves = _Float16 __attribute__((ext_vector_type(2)));
  using Bfloats = short __attribute__((ext_vector_type(2)));
  __shared__ Halves shared;
  shared = 0;
  __syncthreads();
  __builtin_amdgcn_global_atomic_fadd_v2bf16((__attribute__((address_space(1))) Bfloats*)words, Bfloats{0x3f80, 0x4000});
  const Halves old = __builtin_amdgcn_ds_atomic_fadd_v2f16((__attribute__((address_space(3))) Halves*)&shared, Halves{1, 2});
  if (old.x == 63) __builtin_amdgcn_global_atomic_fadd_v2f16((__attribute__((address_space(1))) Halves*)(words + 1), old);
}

// Rows 1 and 3 take the value of their lane 5.
__global__ void broadcast(double* values) {
  values[threadIdx.x] = __builtin_amdgcn_update_dpp(-1.0, threadIdx.x + 0.1, 0x155, 0xa, 15, false);
}

int main() {
  double* const doubles = device_zeros<double>(64);
  broadcast<<<1, 64>>>(doubles);
  const auto spread = download(doubles, 64);
  for (int lane = 0; lane < 64; lane++) EXPECT(spread[lane] == (lane & 16 ? (lane & ~15) + 5 + 0.1 : -1));

  unsigned* const words = device_zeros<unsigned>(2);
  packed_sums<<<1, 64>>>(words);
  EXPECT((download(words, 2) == std::vector<unsigned>{0x4300'4280, 0x57e0'53e0}));

  std::vector<int> numbers(16 * 70);
  for (int at = 0; at < 16 * 70; at++) numbers[at] = at + at / 16;
  int* const rows = device_zeros<int>(16 * 70);
  OK(hipMemcpy(rows, numbers.data(), 4 * 16 * 70, hipMemcpyHostToDevice));
  indexed<<<1, 70>>>((Sixteen*)rows, 11, 3, 5);
  for (int* row = &numbers[0]; row < &numbers[0] + 16 * 70; row += 16) row[3] = row[11] + 5, row[row[0] % 16] += 1000;
  EXPECT(download(rows, 16 * 70) == numbers);

  // The last quotient is subnormal.
  const std::vector<float> given = {1, 2, 3, 4, -0.25f + 0x1p-20f, 0};
  float* const values = device_zeros<float>(6);
  OK(hipMemcpy(values, given.data(), 4 * 6, hipMemcpyHostToDevice));
  pairs<<<1, 3>>>((Pair*)values, Pair{3, 2}, 0x1p110f);
  EXPECT((download(values, 6) == std::vector<float>{6.5, 2.5f * 0x1p-110f, 12.5, 6.5f * 0x1p-110f, 0.5, 0}));
}

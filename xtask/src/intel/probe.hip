// Kernels whose assembly `assembly.rs` reads. The program launches the one that its argument names.
#include <hip/hip_runtime.h>

#include <cstring>

extern "C" __global__ void volatile_poll(int* cells) {
  volatile int* flags = cells;
  while (!flags[0]) {}
  flags[1] = 1;
}

extern "C" __global__ void atomic_poll(int* cells) {
  while (!__atomic_load_n(cells, __ATOMIC_RELAXED)) {}
  __atomic_store_n(cells + 1, 1, __ATOMIC_RELAXED);
}

extern "C" __global__ void early_return(int* cells) {
  __shared__ int tile[256];
  const int count = cells[256];
  if (threadIdx.x >= count) return;
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  cells[threadIdx.x] = tile[count - 1 - threadIdx.x];
}

extern "C" __global__ void shuffled_pointer(int* cells) { ((int*)__shfl((unsigned long long)cells, 0))[threadIdx.x]++; }

extern "C" __global__ void plain_pointer(int* cells) {
  const int stride = gridDim.y;
  for (int row = 0; row < 4; row++) cells[int(threadIdx.x + 8 * row) * stride + int(blockIdx.x)] = __shfl_xor(threadIdx.x, 1 << row);
}

// Clang ignores a lower alignment in an alias with `using`.
extern "C" __global__ void unaligned_store(int* cells) {
  typedef long Unaligned __attribute__((aligned(1)));
  *(Unaligned*)((char*)cells + cells[threadIdx.x]) = (long)cells;
}

extern "C" __global__ void unaligned_vector(int* cells) {
  using Pair = long __attribute__((ext_vector_type(2)));
  typedef Pair Unaligned __attribute__((aligned(1)));
  ((Pair*)cells)[1024 + threadIdx.x] = *(Unaligned*)((char*)cells + 17 * threadIdx.x);
}

extern "C" __global__ void wide_poll(int* cells) {
  typedef int Unaligned __attribute__((ext_vector_type(4), aligned(1)));
  const Unaligned state = *(volatile Unaligned*)((char*)cells + cells[threadIdx.x]);
  *(Unaligned*)((char*)cells + cells[256 + threadIdx.x]) = state;
}

extern "C" __global__ __launch_bounds__(256) void many_sums(int* cells) {
  float* values = (float*)cells;
  float sums[8][8] = {};
  for (int round = 0, rounds = cells[0]; round < rounds; round++) {
    float rows[8], columns[8];
#pragma unroll
    for (int i = 0; i < 8; i++) {
      rows[i] = values[(round * 8 + i) * 1024 + threadIdx.x];
      columns[i] = values[(round * 8 + i) * 512 + threadIdx.x + 7];
    }
    rows[0] = __shfl_xor(rows[0], 1);
#pragma unroll
    for (int i = 0; i < 64; i++) sums[i / 8][i % 8] += rows[i / 8] * columns[i % 8];
  }
#pragma unroll
  for (int i = 0; i < 64; i++) values[i * 1024 + threadIdx.x] = sums[i / 8][i % 8];
}

int main(int, char** words) {
  int* cells;
  if (hipMalloc(&cells, 1 << 20) != hipSuccess) return 2;
#define LAUNCH_IF_NAMED(kernel) \
  if (std::strcmp(words[1], #kernel) == 0) kernel<<<1, 256>>>(cells)
  LAUNCH_IF_NAMED(volatile_poll);
  LAUNCH_IF_NAMED(atomic_poll);
  LAUNCH_IF_NAMED(early_return);
  LAUNCH_IF_NAMED(shuffled_pointer);
  LAUNCH_IF_NAMED(plain_pointer);
  LAUNCH_IF_NAMED(unaligned_store);
  LAUNCH_IF_NAMED(unaligned_vector);
  LAUNCH_IF_NAMED(wide_poll);
  LAUNCH_IF_NAMED(many_sums);
  return hipGetLastError() == hipSuccess ? 0 : 2;
}

// A wave's accesses keep their order, though nothing in machine code asks for that.
#include <numeric>

#include "check.h"

// This leaves no instruction.
__device__ void sync_warp() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// Each kernel starts with the numbers from 0 in `a`, and gets `b` at the same place.
__global__ void later_store_wins(int* a, int* b) {
  a[0] = -1;
  sync_warp();
  if (b[32 + threadIdx.x] == 38) a[0] = threadIdx.x;
}

__global__ void all_overwrite_one(int* a, int* b) {
  if (b[32 + threadIdx.x] == 38) a[0] = threadIdx.x;
  sync_warp();
  if (b[32 + threadIdx.x] != 38) a[0] = 77;
}

__global__ void rotate(int* a, int* b) {
  for (int steps = b[41] - 32; steps > 0; steps--) {
    const int next = a[(threadIdx.x + 1) % 32];
    sync_warp();
    b[threadIdx.x] = next;
    sync_warp();
  }
}

// Nothing at the launch shows where these pointers lead.
__device__ int* hidden[2];
__global__ void rotate_through_memory(int* a, int* b) {
  hidden[0] = a, hidden[1] = b;
  asm volatile("" ::: "memory");
  int *from = hidden[0], *to = hidden[1];
#pragma unroll
  for (int step = 0; step < 5; step++) {
    const int next = from[(threadIdx.x + 1) % 32];
    sync_warp();
    to[threadIdx.x] = next;
    sync_warp();
  }
}

// Lanes leave the loop one by one, and then read what the last has written.
__global__ void after_a_loop(int* a, int* b) {
  const int before = a[40];
  sync_warp();
  for (int round = 0; round < b[threadIdx.x]; round++) a[40] = round, sync_warp();
  sync_warp();
  a[threadIdx.x] = a[40] + before;
}

// All lanes read one cell with a scalar load, which each of ours makes for itself.
__global__ void after_a_scalar_load(int* __restrict__ a, int*) {
  const int first = a[3];
  sync_warp();
  if (threadIdx.x == 31) a[3] = 100;
  sync_warp();
  if (threadIdx.x == 0) a[0] = first;
}

int first_after(void (*kernel)(int*, int*)) {
  static int* const cells = device_zeros<int>(64);
  std::vector<int> numbers(64);
  std::iota(numbers.begin(), numbers.end(), 0);
  OK(hipMemcpy(cells, numbers.data(), 4 * numbers.size(), hipMemcpyHostToDevice));
  kernel<<<1, 32>>>(cells, cells);
  return download(cells, 1)[0];
}

int main() {
  EXPECT(first_after(later_store_wins) == 6);
  EXPECT(first_after(all_overwrite_one) == 77);
  EXPECT(first_after(rotate) == 9);
  EXPECT(first_after(rotate_through_memory) == 5);
  EXPECT(first_after(after_a_loop) == 70);
  EXPECT(first_after(after_a_scalar_load) == 3);
}

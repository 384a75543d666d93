// Waits that AMD's hardware ends, in forms that show no plain poll. The first warp or block is one that waits, as the
// CPU device runs it first.
#include "check.h"

// Each round of these loops passes a barrier.
__global__ void meet_through_shared_memory(int* cells) {
  __shared__ int arrived;
  if (threadIdx.x == 0) atomicAdd(cells + 1, 1);
  do {
    __syncthreads();
    if (threadIdx.x == 0) arrived = *(volatile int*)(cells + 1);
    __syncthreads();
  } while (arrived < gridDim.x);
  if (threadIdx.x == 0) atomicAdd(cells, 1);
}

__global__ void meet_by_votes(int* cells) {
  volatile int* flags = cells + 1;
  if (threadIdx.x == 0) flags[blockIdx.x] = 1;
  while (__syncthreads_count(threadIdx.x < gridDim.x && flags[threadIdx.x]) < gridDim.x) {}
  const int anyone = __syncthreads_or(threadIdx.x == 40);
  if (threadIdx.x == 0) atomicAdd(cells, anyone);
}

// The loop writes memory that its flag could lie in.
__global__ void poll_and_count(int* cells) {
  if (__builtin_amdgcn_readfirstlane(threadIdx.x) != 0) {
    atomicExch(cells + 1, 1);
    return;
  }
  for (; !cells[1]; cells[64 + threadIdx.x]++) __threadfence_block();
  atomicAdd(cells, 1);
}

enum Pause { block_fence, device_fence, nap, clobber, global_clobber, fence_and_barrier, warp_barrier };

// The load is a plain one, and only the pause makes the compiler repeat it.
template <Pause pause> __global__ void poll_plainly(int* cells) {
  __shared__ int shared[32], spins[32];
  const int lane = threadIdx.x % 32;
  int& flag = pause == device_fence || pause == global_clobber ? cells[1 + lane] : shared[lane];
  if (threadIdx.x < 32) flag = spins[lane] = 0;
  __syncthreads();
  if (__builtin_amdgcn_readfirstlane(threadIdx.x) != 0) {
    atomicExch(&flag, 1);
    return;
  }
  for (int rounds = 0; !flag; spins[lane]++) {
    cells[64 + lane] = ++rounds;
    if (pause == block_fence) __threadfence_block();
    if (pause == device_fence) __threadfence();
    if (pause == nap) __builtin_amdgcn_s_sleep(1);
    if (pause == clobber || pause == global_clobber) asm volatile("" ::: "memory");
    if (pause == warp_barrier) __builtin_amdgcn_wave_barrier();
    if (pause == fence_and_barrier) __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent"), __builtin_amdgcn_wave_barrier();
  }
  cells[64 + lane] = spins[lane ^ 1];
  atomicAdd(cells, flag);
}

// In machine code these look like searches, as the address moves.
template <int form> __global__ void poll_here_and_there(int* cells) {
  int *flags = cells + 1, at = 0;
  if (__builtin_amdgcn_readfirstlane(threadIdx.x) != 0) {
    if (threadIdx.x < WARP_SIZE + 3) atomicExch(flags + threadIdx.x - WARP_SIZE, 1);
    return;
  }
  if (form == 0)
    for (; at < 3; at += flags[at] != 0) asm volatile("" ::: "memory");
  if (form == 1)
    for (at = threadIdx.x % 32; !flags[at]; at = (at + 1) % 37) asm volatile("" ::: "memory");
  if (form == 2)
    for (long tries = 0; tries < 1l << 40 && !flags[at]; at = ++tries % 5) __builtin_amdgcn_wave_barrier();
  atomicAdd(cells, flags[at % 3]);
}

// The last block sets a flag, which reaches the end of the others' loops only through memory.
template <int form> __global__ void poll_for_the_block(int* cells) {
  __shared__ int seen;
  if (blockIdx.x == gridDim.x - 1) atomicExch(cells + 1, 1);
  if (form == 0)
    while (!__syncthreads_or(cells[1])) {}
  if (form == 1) do {
      __syncthreads();
      if (threadIdx.x == 0) seen = cells[1];
      __syncthreads();
    } while (!seen);
  if (threadIdx.x == 0) atomicAdd(cells, 1);
}

template <int form> __global__ void poll_beside_other_work(int* cells) {
  if (__builtin_amdgcn_readfirstlane(threadIdx.x) != 0) {
    atomicExch(cells + 1, 1);
    return;
  }
  if (form == 0) do {
      cells[64 + threadIdx.x] = cells[1];
      asm volatile("" ::: "memory");
    } while (!cells[64 + threadIdx.x]);
  if (form == 1)
    while (!cells[1]) __hip_atomic_fetch_add(cells + 2, 1, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_AGENT);
  atomicAdd(cells, 1);
}

#define APART __device__ __attribute__((noinline))
APART int look(int* flag) { return *flag; }
APART void look(int* flag, int& seen) { seen = *flag; }
APART void inner_fence() { __threadfence(); }
APART void outer_fence(int* count) { inner_fence(), ++*count; }

// The load or the fence is not in the loop itself.
template <int form> __global__ void poll_from_afar(int* cells) {
  int *flag = cells + 1, seen[4] = {};
  if (__builtin_amdgcn_readfirstlane(threadIdx.x) != 0) {
    atomicExch(flag, 1);
    return;
  }
  while (!seen[0]) {
    if (form == 0) __threadfence(), seen[0] = look(flag);
    if (form == 1) __threadfence(), look(flag, seen[0]);
    if (form == 2) outer_fence(cells + 64 + threadIdx.x), seen[0] = *flag;
    if (form == 3) __threadfence(), __builtin_memcpy(seen, flag, blockDim.x / (WARP_SIZE / 2));
  }
  atomicAdd(cells, seen[0]);
}

void check(void (*kernel)(int*), int blocks) {
  int* cells = device_zeros<int>(64 + WARP_SIZE);
  kernel<<<blocks, 2 * WARP_SIZE>>>(cells);
  EXPECT(download(cells, 1)[0] == (blocks == 1 ? WARP_SIZE : blocks));
}

int main() {
  check(meet_through_shared_memory, 32);
  check(meet_by_votes, 32);
  check(poll_and_count, 1);
  check(poll_plainly<block_fence>, 1);
  check(poll_plainly<device_fence>, 1);
  check(poll_plainly<nap>, 1);
  check(poll_plainly<clobber>, 1);
  check(poll_plainly<global_clobber>, 1);
  check(poll_plainly<fence_and_barrier>, 1);
  check(poll_plainly<warp_barrier>, 1);
  for (auto kernel : {poll_here_and_there<0>, poll_here_and_there<1>, poll_here_and_there<2>}) check(kernel, 1);
  for (auto kernel : {poll_for_the_block<0>, poll_for_the_block<1>}) check(kernel, 32);
  for (auto kernel : {poll_beside_other_work<0>, poll_beside_other_work<1>}) check(kernel, 1);
  for (auto kernel : {poll_from_afar<0>, poll_from_afar<1>, poll_from_afar<2>, poll_from_afar<3>}) check(kernel, 1);
}

// What the kernels of warps.h call, and their comparison with the model.
#pragma once

#include "check.h"
#include "random/warps.h"

using warps::slice;
using warps::u32;
using warps::u64;
using warps::warp;

#define INLINE __device__ __attribute__((always_inline)) inline

#ifdef __HIPZE__
#define BROADCAST __shfl
INLINE void sync_warp() { __syncwarp(); }
INLINE u32 here(u32 value) { return value; }
INLINE void keep_apart() {}
#else
// AMD's headers have the first two from ROCm 6 on. The barrier leaves no instruction.
#define BROADCAST(value, lane) __builtin_amdgcn_ds_bpermute(here(4 * (lane)), value)
INLINE void sync_warp() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
// LLVM 15 merges equal operations across lanes, though other lanes are active at each.
INLINE void keep_apart() { asm volatile("; else"); }
INLINE u32 here(u32 value) {
  asm volatile("" : "+v"(value));
  return value;
}
#endif

INLINE u64 active_lanes() { return __ballot(here(1)); }
INLINE u32 ballot_of(u32 a, u32 b) {
  const u64 lanes = __ballot(here((a ^ b) & 4));
  return lanes + 3 * (lanes >> 32);
}
INLINE u32 votes_of(u32 a, u32 b) { return (__ballot(here(a % 13 == 0)) != 0) + 2 * (__ballot(here(b % 11 == 0)) == 0); }
INLINE u32 first_of(u32 a, u32 b) { return __builtin_amdgcn_readfirstlane(here(a)) + b; }
INLINE u32 from_active_lane(u32 value, u32 first) {
  const u64 active = active_lanes(), later = active & ~0ull << first % warp;
  return BROADCAST(value, __builtin_ctzll(later ? later : active));
}

// The places in the one allocation, after the cells of `a` and `b`.
constexpr u32 totals_at = 2 * warps::cells, shared_at = totals_at + warps::totals, variables_at = shared_at + warps::cells;
constexpr u32 words = variables_at + warps::variables * warps::max_threads;

#define WARP_KERNEL_BEGIN(name)                                                      \
  __global__ void name(u32* a, u32* b, u32* memory) {                                \
    __shared__ u32 shared[warps::cells];                                             \
    const u32 id = threadIdx.x, lane = id % warp, end_of_slices = (blockDim.x + warp - 1) / warp * slice; \
    u32 own = id / warp * slice, *const total = memory + totals_at, *const mine = memory + variables_at + warps::variables * id; \
    u32 v0 = mine[0], v1 = mine[1], v2 = mine[2], v3 = mine[3];                      \
    for (u32 i = id; i < warps::cells; i += 64) if (id < 64) shared[i] = memory[shared_at + i]; \
    __syncthreads();

#define WARP_KERNEL_END                                                              \
    __syncthreads();                                                                 \
    for (u32 i = id; i < warps::cells; i += 64) if (id < 64) memory[shared_at + i] = shared[i]; \
    mine[0] = v0, mine[1] = v1, mine[2] = v2, mine[3] = v3;                          \
  }

// Launches a kernel with pointers that are the same, that overlap, and that are apart.
inline bool differs(uint64_t seed, void (*kernel)(u32*, u32*, u32*)) {
  static u32* const memory = device_zeros<u32>(words);
  // With whole warps, and with a part of one.
  const u32 threads = warps::max_threads - seed % 2 * (warp == 64 && seed % 4 == 1 ? 48 : 16);
  const warps::Statement program = warps::Generator(seed).kernel();
  std::mt19937_64 random(seed);
  for (const u32 distance : {0u, 4u, warps::cells}) {
    std::vector<u32> expected(words);
    for (u32& word : expected) word = random();
    OK(hipMemcpy(memory, expected.data(), 4 * words, hipMemcpyHostToDevice));
    kernel<<<1, threads>>>(memory, memory + distance, memory);
    OK(hipGetLastError());

    warps::State state{threads, &expected[0], &expected[distance], &expected[totals_at]};
    warps::Mask all = ~warps::Mask() >> (warps::max_threads - threads);
    const auto exchange = [&] {
      std::swap_ranges(state.shared.begin(), state.shared.end(), &expected[shared_at]);
      for (u32 i = 0; i < warps::variables * threads; i++)
        std::swap(state.variable[i % warps::variables][i / warps::variables], expected[variables_at + i]);
    };
    exchange(), program.model(state, all), exchange();

    const std::vector<u32> got = download(memory, words);
    const u32 at = std::mismatch(got.begin(), got.end(), expected.begin()).first - got.begin();
    if (at == words) continue;
    std::printf("seed %lu, pointers %u apart, word %u: the device gave %x, the model %x\n", seed, distance, at, got[at], expected[at]);
    return true;
  }
  return false;
}

// Atomics and fences.
#include "harness.h"

__device__ __noinline__ int peek(int* cell) { return __hip_atomic_load(cell, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }
__device__ __noinline__ void await(int* cell, int value) {
  while (peek(cell) != value) {
  }
}

// The last warp goes first, so the others must give way to it.
CASE(warps_wait_for_each_other_in_callees) {
  int* turn = device_zeros<int>(1);
  const auto got = on_device(1, 4 * warpSize, [=] __device__(int id) {
    if (__lane_id()) return 0;
    await(turn, 3 - id / warpSize);
    return atomicAdd(turn, 1);
  });
  expect_each(got, [](int id) { return id % warpSize ? 0 : 3 - id / warpSize; });
}

// Applies `update(cell, id)` from 256 threads, to a global and to a shared cell, and gives what both end as.
template <class Value, class Update> Value after_updates(Value start, Update update) {
  Value* global = device_zeros<Value>(4) + 1;
  OK(hipMemcpy(global, &start, sizeof start, hipMemcpyHostToDevice));
  const auto in_shared = on_device<Value>(1, 256, [=] __device__(int id) {
    __shared__ Value shared[2];
    shared[1] = start;
    __syncthreads();
    update(global, id);
    update(shared + 1, id);
    __syncthreads();
    return shared[1];
  });
  const auto around = download(global - 1, 3);
  EXPECT(around[0] == 0 && around[1] == in_shared[0] && around[2] == 0);
  return around[1];
}
#define AFTER(start, ...) after_updates(start, [] __device__(auto* cell, int id) { __VA_ARGS__; })

CASE(integer_atomics) {
  EXPECT(AFTER(5, atomicAdd(cell, id), atomicSub_system(cell, 1)) == 5 + 32640 - 256);
  EXPECT(AFTER(1ull << 40, atomicOr(cell, 1ull << id % 8), atomicXor(cell, (unsigned long long)(id == 3) << 50)) == (1ull << 50 | 1ull << 40 | 255));
  EXPECT(AFTER(0ll, atomicMin(cell, -(long long)id << 33)) == -(255ll << 33));
  EXPECT(AFTER(7u, atomicMax(cell, unsigned(id) << 24), atomicAnd(cell, ~0u)) == 255u << 24);
  EXPECT(AFTER(0u, atomicInc(cell, 99)) == 56);
  EXPECT(AFTER(500u, atomicDec(cell, 99)) == 44);
  EXPECT(AFTER(0, atomicCAS(cell, 0, id == 77 ? 9 : 0)) == 9);
}

CASE(narrow_atomics_spare_their_neighbours) {
  using u16 = unsigned short;
#ifndef AMD_COMPILER  // ROCm 6 lacks this form.
  EXPECT(AFTER(u16(65000), u16 seen = *cell, was; while ((was = atomicCAS(cell, seen, u16(seen + 3))) != seen) seen = was) == 232);
#endif
  EXPECT(AFTER(u16(0), __atomic_fetch_sub(cell, 1, __ATOMIC_SEQ_CST)) == 65536 - 256);
  EXPECT(AFTER((unsigned char)1, __atomic_fetch_add(cell, 3, __ATOMIC_RELAXED), __atomic_load_n(cell, __ATOMIC_ACQUIRE)) == 1);
}

CASE(float_atomics) {
  EXPECT(AFTER(0.5f, atomicAdd(cell, float(id)), atomicSub(cell, 0.25f)) == 32640.5f - 64);
  EXPECT(AFTER(0.5, unsafeAtomicAdd(cell, double(id))) == 32640.5);
  EXPECT(AFTER(0.f, atomicMin(cell, 3.5f - id)) == -251.5f);
  EXPECT(AFTER(-1e9, atomicMax(cell, -0.5 - id)) == -0.5);
  EXPECT(AFTER(1.f, atomicExch(cell, 2.5f), atomicCAS(cell, 2.5f, 4.f)) == 4.f);
}

CASE(last_block_sees_all_results) {
  unsigned* cells = device_zeros<unsigned>(17);
  const auto got = on_device(16, 1, [=] __device__(int id) {
    cells[id] = id + 1;
    __threadfence();
    if (atomicAdd(cells + 16, 1) != 15) return 0u;
    __threadfence();
    unsigned sum = 0;
    for (int i = 0; i < 16; i++) sum += const_cast<volatile unsigned*>(cells)[i];
    return sum;
  });
  EXPECT(*std::max_element(got.begin(), got.end()) == 136);
}

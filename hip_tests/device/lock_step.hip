// What counts on a warp's lanes being in step: variables that only one lane sets, and memory that lanes pass values through.
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>

#include "harness.h"

namespace cg = cooperative_groups;

// Each of two warps takes one ticket, in its lane `leader`.
template <class Value, class Spread> void one_ticket_a_warp(int leader, Spread spread, int line = __builtin_LINE()) {
  int* counters = device_zeros<int>(2);
  const auto got = on_device(1, 2 * warpSize, [=] __device__(int id) {
    Value ticket;
    if (id % warpSize == leader) ticket = Value(atomicAdd(counters + id / warpSize, 1) + 5);
    return long(float(spread(ticket)));
  });
  expect_each(got, [](int) { return 5; }, line);
  expect_each(download(counters, 2), [](int) { return 1; }, line);
}

template <class... Values> void plain_shuffles() {
  (one_ticket_a_warp<Values>(3, [] __device__(Values& value) { return __shfl(value, 3); }), ...);
}

CASE(shuffles_of_each_type) { plain_shuffles<short, int, unsigned, long, unsigned long long, float, __half>(); }

template <class Value> __device__ __attribute__((noinline)) Value from_first(Value value) { return __shfl(value, 0); }

struct Pair {
  int first, unset;
  Pair() = default;
  __device__ Pair(int value) : first(value) {}
  __device__ operator float() const { return first; }
};

CASE(each_way_to_another_lane) {
#ifndef AMD_COMPILER  // It takes an unset argument for undefined behaviour.
  one_ticket_a_warp<int>(0, [] __device__(int value) { return from_first(value); });
#endif
  one_ticket_a_warp<int>(0, [] __device__(int& value) { return __shfl_sync(~0ull, value, 0); });
  one_ticket_a_warp<int>(0, [] __device__(int& value) { return __shfl(__shfl_up(value, 1), 1); });
  one_ticket_a_warp<int>(9, [] __device__(int& value) { return __shfl(__shfl_down(value, 2), 7); });
  one_ticket_a_warp<int>(9, [] __device__(int& value) { return __shfl(__shfl_xor(value, 8), 1); });
  one_ticket_a_warp<int>(0, [] __device__(int& value) { return __builtin_amdgcn_readfirstlane(value); });
  one_ticket_a_warp<int>(4, [] __device__(int& value) { return __builtin_amdgcn_readlane(value, 4); });
  one_ticket_a_warp<int>(4, [] __device__(int& value) { return __builtin_amdgcn_ds_bpermute(16, value); });
  one_ticket_a_warp<int>(2, [] __device__(int& value) { return cg::tiled_partition<warpSize>(cg::this_thread_block()).shfl(value, 2); });
  one_ticket_a_warp<Pair>(2, [] __device__(Pair& value) { return __shfl_sync(~0ull, value, 2); });
}

__device__ __attribute__((noinline)) void add_neighbour(volatile int* cell, int reach) { *cell = *cell + cell[reach]; }

// The block's rows are short, so a warp spans several. None of these kernels has a warp function or shared memory.
template <class Sum> void sums_a_warp(Sum sum, int line = __builtin_LINE()) {
  int* cells = device_zeros<int>(2 * warpSize);
  const auto got = on_device(1, dim3(4, warpSize / 4), [=] __device__(int id) { return sum(cells + id, id); });
  expect_each(std::vector{got[0]}, [](int) { return warpSize * (warpSize + 1) / 2; }, line);
}

CASE(global_memory_between_lanes) {
  sums_a_warp([] __device__(volatile int* cell, int id) {
    *cell = id + 1;
    for (int reach = warpSize / 2; reach > 0; reach /= 2) add_neighbour(cell, reach);
    return int(*cell);
  });
  sums_a_warp([] __device__(int* cell, int id) {
    *cell = id + 1;
    for (int reach = warpSize / 2; reach > 0; reach /= 2) {
      __threadfence_block();
      if (id < reach) *cell += cell[reach];
    }
    return *cell;
  });
}

// Each of these is the only hint in its kernel that lanes pass values.
template <class Pass> void reaches_the_other_half(Pass pass, int line = __builtin_LINE()) {
  const auto got = on_device(1, warpSize, [=] __device__(int id) {
    __shared__ int cells[warpSize];
    return pass(cells + id, cells + (id ^ warpSize / 2), id + 100);
  });
  expect_each(got, [](int id) { return (id ^ warpSize / 2) + 100; }, line);
}

CASE(order_that_only_the_compiler_is_told) {
  reaches_the_other_half([] __device__(int* own, int* other, int value) {
    *own = value;
    asm volatile("s_waitcnt lgkmcnt(0)" ::: "memory");
    return *other;
  });
  reaches_the_other_half([] __device__(int* own, int* other, int value) {
    *own = value;
    asm volatile("" ::: "memory");
    return *other;
  });
  reaches_the_other_half([] __device__(int* own, int* other, int value) {
    __hip_atomic_store(own, value, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WAVEFRONT);
    return __hip_atomic_load(other, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WAVEFRONT);
  });
}

// The upper lanes skip the slow branch, and their store must still come before that of lane 0.
CASE(a_later_store_wins) {
  const auto got = on_device(1, warpSize, [] __device__(int id) {
    __shared__ int cells[warpSize];
    const float seed = __shfl_xor(id < warpSize / 2 ? id + 1.0f : 0.0f, 1);
    cells[id] = seed == 0 ? 0 : int(roundf(12 * seed / (seed + seed)));
    if (id % 8 == 0 && id < warpSize / 2) cells[warpSize / 2 + id] = 7;
    __syncthreads();
    return cells[id];
  });
  expect_each(got, [](int id) { return id < warpSize / 2 ? 6 : id % 8 == 0 ? 7 : 0; });
}

// No fence stands between the store and the load, only a warp function elsewhere in the kernel.
__global__ void mirror(int* cells, int* out, int last) {
  cells[threadIdx.x] = __shfl_xor(int(threadIdx.x), 1) + 100;
  out[threadIdx.x] = cells[last - threadIdx.x];
}

CASE(both_halves_store_before_either_loads) {
  int *const cells = device_zeros<int>(warpSize), *const out = device_zeros<int>(warpSize);
  mirror<<<1, warpSize>>>(cells, out, warpSize - 1);
  expect_each(download(out, warpSize), [](int id) { return ((warpSize - 1 - id) ^ 1) + 100; });
}

// Runs one warp on cells that hold their index. It gets them twice, and the lane opposite to each, from a shuffle.
template <class Step> __global__ void step_on(int* cells, int* alias, Step step) {
  step(cells, alias, int(threadIdx.x), __shfl(int(threadIdx.x), warpSize - 1 - threadIdx.x));
}

template <class Step, class Expected> void leaves_cells(Step step, Expected expected, int line = __builtin_LINE()) {
  std::vector<int> start(16 * warpSize);
  for (size_t i = 0; i < start.size(); i++) start[i] = i;
  int* cells = const_cast<int*>(upload(start));
  step_on<<<1, warpSize>>>(cells, cells, step);
  expect_each(download(cells, warpSize), expected, line);
}

__device__ __attribute__((noinline)) void copy_cell(int* to, const int* from) { *to = *from; }

struct Row {
  int cells[12];
};

CASE(all_lanes_finish_an_access_before_the_next) {
  const auto reversed = [](int id) { return warpSize - 1 - id; };
  leaves_cells([] __device__(int* cells, int* alias, int id, int other) { cells[id] = alias[other]; }, reversed);
  leaves_cells([] __device__(int* cells, int*, int id, int other) { copy_cell(cells + id, cells + other); }, reversed);
  leaves_cells(
      [] __device__(int* cells, int*, int id, int) {
        const int base = cells[warpSize];
        if (id == 0) cells[warpSize] = base + 1000;
        cells[id] = base + id;
      },
      [](int id) { return warpSize + id; });
  leaves_cells(
      [] __device__(int* cells, int*, int id, int other) {
        cells[id] = 0;
        if (id == 0) cells[other] = 1;
      },
      [](int id) { return id == warpSize - 1; });
  // Each round gives each cell to another lane.
  leaves_cells(
      [] __device__(int* cells, int*, int id, int other) {
#pragma nounroll
        for (int round = 0; round < 3; round++) cells[round % 2 ? other : id] = 100 * round + id;
      },
      [](int id) { return 200 + id; });
  leaves_cells(
      [] __device__(int* cells, int*, int id, int other) {
        __shared__ int marks[warpSize];
        marks[id] = 0;
        marks[other] = id + 1;
        __syncthreads();
        cells[id] = marks[id];
      },
      [](int id) { return warpSize - id; });
  leaves_cells(
      [] __device__(int* cells, int*, int id, int other) {
        __shared__ Row rows[warpSize];
        rows[id] = reinterpret_cast<Row*>(cells)[id];
        reinterpret_cast<Row*>(cells)[id] = rows[other];
      },
      [](int id) { return 12 * (warpSize - 1 - id / 12) + id % 12; });
}

// As `copy_cell`, which other kernels would have inlined.
__device__ __attribute__((noinline)) void move_cell(int* to, const int* from) { *to = *from; }

CASE(calls_keep_step_without_a_warp_function) {
  reaches_the_other_half([] __device__(int* own, int* other, int value) {
    *own = value;
    asm volatile("" ::: "memory");
    const int seen = *other;
    __syncthreads();
    move_cell(own, other);
    __syncthreads();
    return *own == seen ? seen : -1;
  });
}

CASE(readlane_reaches_a_lane_outside_the_branch) {
  leaves_cells(
      [] __device__(int* cells, int*, int id, int other) {
        if (id == 0) cells[0] = __builtin_amdgcn_readlane(other, 5);
      },
      [](int id) { return id ? id : warpSize - 6; });
  leaves_cells(
      [] __device__(int* cells, int*, int id, int other) {
        const float half = other / 2.0f;
        cells[warpSize + id] = 4 * half;
        if (id == 0) cells[0] = 2 * __int_as_float(__builtin_amdgcn_readlane(__float_as_int(half), blockDim.x - 4));
      },
      [](int id) { return id ? id : 3; });
}

// Appends two digits for each level on the way back: the lanes that are there.
__device__ __attribute__((noinline)) long lanes_at_each_level(int depth) {
  long below = 0;
  for (int round = 0; round < 2; round++) {
    if (depth > round) below = lanes_at_each_level(depth - 1);
    if (__popcll(__ballot(1)) % 16) return -1;
  }
  return 100 * below + __popcll(__ballot(1));
}

CASE(lanes_meet_again_after_recursion) {
  const auto got = on_device(1, 32, [] __device__(int id) { return lanes_at_each_level(1 + id % 2); });
  expect_each(got, [](int id) { return id % 2 ? 161632 : 3232; });
}

// Each warp has a barrier of its own, and the two meet there.
CASE(warps_at_different_barriers) {
  const auto got = on_device(1, 2 * warpSize, [] __device__(int id) {
    __shared__ int cells[2 * warpSize];
    if (id < warpSize) {
      cells[id] = id;
      __syncthreads();
      return cells[id + warpSize] + 1;
    }
    cells[id] = 2 * id;
    __syncthreads();
    return 3 * cells[id - warpSize];
  });
  expect_each(got, [](int id) { return id < warpSize ? 2 * (id + warpSize) + 1 : 3 * (id - warpSize); });
}

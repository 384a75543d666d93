// Warp functions, lock step, block-wide votes and cooperative groups, for warps of either size.
#include <hip/hip_cooperative_groups.h>

#include "harness.h"

namespace cg = cooperative_groups;

constexpr int W = warpSize;

CASE(the_device_reports_the_size_of_warps) {
  hipDeviceProp_t properties;
  OK(hipGetDeviceProperties(&properties, 0));
  EXPECT(properties.warpSize == WARP_SIZE && W == WARP_SIZE);
  expect_each(on_device(1, 3, [] __device__(int) { return __builtin_amdgcn_wavefrontsize(); }), [](int) { return WARP_SIZE; });
}

// The lanes of the warp of `id` for which `predicate(thread)` holds.
template <class Predicate> long lanes_where(int id, Predicate predicate) {
  long mask = 0;
  for (int lane = 0; lane < W; lane++) mask |= 1ul * bool(predicate(id / W * W + lane)) << lane;
  return mask;
}

CASE(coordinates_of_linear_kernels) {
  for (dim3 block : {dim3(70), dim3(16, 5), dim3(7, 9), dim3(4, 3, 6), dim3(1, 1, 40), dim3(32), dim3(96), dim3(16, 8), dim3(1024)}) {
    const auto got = on_device(2, block, [] __device__(int id) {
      return __shfl(id, __lane_id()) + 1000l * __lane_id() + 100000l * (blockDim.x + 100 * blockDim.y + 10000 * blockDim.z);
    });
    const int threads = block.x * block.y * block.z;
    expect_each(got, [=](int id) { return id + 1000l * (id % threads % W) + 100000l * (block.x + 100 * block.y + 10000 * block.z); });
  }
}

CASE(shuffles_of_wide_values) {
  const auto got = on_device<double>(1, 64, [] __device__(int id) {
    return __shfl_down(id + 0.25, 1) + __shfl_xor_sync(~0ull, (1l << 40) * id, 3, 4) + __shfl_up(char(id), 2, 8);
  });
  expect_each(got, [](int id) { return (id % W < W - 1 ? id + 1 : id) + 0.25 + (1l << 40) * (id ^ 3) + (id % 8 < 2 ? id : id - 2); });
}

CASE(votes) {
  expect_each(on_device(1, 64, [] __device__(int id) { return id % 3 ? __ballot(id % 2) : __activemask(); }), [](int id) {
    return lanes_where(id, [=](int other) { return id % 3 ? other % 3 && other % 2 : other % 3 == 0; });
  });
#ifndef AMD_COMPILER  // Its headers trap unless the mask is that of the active lanes.
  const auto got = on_device(1, 2 * W + 16, [] __device__(int id) {
    return __any(id == 2 * W - 3) + 2 * __all(id >= W - 2) + 4 * __all_sync(0xf0ull, id % W < 8) + 8 * __any_sync(1ull, id == W);
  });
  expect_each(got, [](int id) { return id < W ? 4 : id < 2 * W ? 15 : 6; });
#endif
}

CASE(matches) {
  expect_each(on_device(1, 64, [] __device__(int id) { return __match_any(id % 5 * 1e100); }),
              [](int id) { return lanes_where(id, [=](int other) { return other % 5 == id % 5; }); });
  const auto got = on_device(1, 2 * W, [] __device__(int id) {
    int same;
    const long mask = __match_all_sync(~0ull, int(id < 2 * W - 8), &same);
    return __popcll(mask) + 100 * same;
  });
  expect_each(got, [](int id) { return id < W ? W + 100 : 0; });
}

#ifndef AMD_COMPILER  // ROCm 6 lacks these functions.
CASE(reductions_by_mask) {
  const auto got = on_device(1, 64, [] __device__(int id) {
    const unsigned long own = 0x5555555555555555ul << id % 2;
    return __reduce_add_sync(~0ull, id) + 10000 * __reduce_max_sync(own, id) + 1000000l * __reduce_min_sync(own, -id);
  });
  expect_each(got, [](int id) {
    const int last = id / W * W + W - 2 + id % 2;
    return id / W * W * W + W * (W - 1) / 2 + 10000 * last - 1000000l * last;
  });
}
#endif

CASE(lock_step_through_volatile_memory) {
  const auto sums = on_device(3, 2 * W, [] __device__(int id) {
    __shared__ int cells[2 * W];
    const unsigned own = threadIdx.x;
    cells[own] = id;
    __syncthreads();
    volatile int* shared = cells;
    if (own < W)
      for (int step = W; step; step /= 2) shared[own] += shared[own + step];
    __syncthreads();
    return cells[0];
  });
  expect_each(sums, [](int id) { return id / (2 * W) * 4 * W * W + W * (2 * W - 1); });
}

__device__ __noinline__ int exchange(int* cells, int id) {
  cells[id] = id;
  __threadfence_block();
  return cells[id ^ (W - 1)];
}

CASE(lock_step_through_fences) {
  const auto got = on_device(1, 64, [] __device__(int id) {
    __shared__ int cells[64];
    return exchange(cells, id);
  });
  expect_each(got, [](int id) { return id ^ (W - 1); });
}

__global__ void count_the_rest(int* out) {
  if (threadIdx.x < 40) return;
  *out = __syncthreads_count(1);
}

CASE(block_votes_after_an_early_exit) {
  const auto got = on_device(1, 100, [] __device__(int id) {
    return __syncthreads_count(id % 3 == 0) + 1000 * __syncthreads_and(id + 1) + 2000 * __syncthreads_and(id != 70) +
           4000 * __syncthreads_or(id == 99) + 8000 * __syncthreads_or(0);
  });
  expect_each(got, [](int) { return 5034; });
#ifndef AMD_COMPILER  // Its library counts on all waves to take part.
  int* count = device_zeros<int>(1);
  count_the_rest<<<1, 100>>>(count);
  EXPECT(download(count, 1)[0] == 60);
#endif
}

CASE(amd_lane_builtins) {
  const auto check = [](auto function, auto expected, int line = __builtin_LINE()) {
    expect_each(on_device(1, W, function), expected, line);
  };
  check([] __device__(int id) { return __builtin_amdgcn_update_dpp(-1, id, 0x112, 0xf, 0x7, false); },
        [](int id) { return id % 16 < 2 || id % 16 >= 12 ? -1 : id - 2; });
#if !defined AMD_COMPILER || WARP_SIZE == 64  // Only gfx9 has this in hardware.
  check([] __device__(int id) { return __builtin_amdgcn_mov_dpp(id, 0xb1, 0xf, 0xf, true) + 100 * __builtin_amdgcn_mov_dpp(id, 0x142, 0xf, 0xf, true); },
        [](int id) { return (id ^ 1) + (id < 16 ? 0 : 100 * (id / 16 * 16 - 1)); });
#endif
  check([] __device__(int id) { return __builtin_amdgcn_ds_swizzle(id, 0x1e0) + 100 * __builtin_amdgcn_ds_swizzle(id, 0x101f); },
        [](int id) { return id / 32 * 32 + 15 + 100 * (id ^ 4); });
  check([] __device__(int id) { return __builtin_amdgcn_ds_permute(id / 2 * 4, id + 1) + 100 * __builtin_amdgcn_ds_bpermute(id * 12, id); },
        [](int id) { return (id < W / 2 ? 2 * id + 2 : 0) + 100 * (id * 3 % W); });
  check([] __device__(int id) { return id < W - 27 ? 0 : __builtin_amdgcn_readfirstlane(id) + 100 * __ockl_activelane_u32(); },
        [](int id) { return id < W - 27 ? 0 : W - 27 + 100 * (id - W + 27); });
#if !defined AMD_COMPILER || WARP_SIZE == 64  // Only gfx9 has this in hardware.
  check([] __device__(int id) { return __builtin_amdgcn_mov_dpp(id, 0x143, 0xf, 0xf, true) + 100 * __builtin_amdgcn_mov_dpp(id, 0x134, 0xf, 0xf, true); },
        [](int id) { return (id < 32 ? 0 : 31) + 100 * ((id + 1) % W); });
#endif
#ifndef AMD_COMPILER  // Its `__lanemask_gt` leaves out lane 63.
  check([] __device__(int) { return __mbcnt_hi(0x11111111, __mbcnt_lo(0x11111111, 0)) + 100 * __popcll(__lanemask_gt()); },
        [](int id) { return (id + 3) / 4 + 100 * (W - 1 - id); });
#endif
}

__device__ int sum_of(cg::thread_group group, int* cells, int value) {
  for (int step = group.size() / 2; step; step /= 2) {
    cells[group.thread_rank()] = value;
    group.sync();
    if (group.thread_rank() < step) value += cells[group.thread_rank() + step];
    group.sync();
  }
  return group.thread_rank() ? 0 : value;
}

CASE(tiles) {
  const auto sums = on_device(1, dim3(8, 8), [] __device__(int id) {
    __shared__ int cells[64];
    const cg::thread_block block = cg::this_thread_block();
    return sum_of(block, cells, id) * 1000 + sum_of(cg::tiled_partition(block, 8), cells + id / 8 * 8, id);
  });
  expect_each(sums, [](int id) { return (id ? 0 : 2016000) + (id % 8 ? 0 : id * 8 + 28); });
  expect_each(on_device(1, 11, [] __device__(int) { return cg::tiled_partition(cg::this_thread_block(), 8).size(); }),
              [](int id) { return id < 8 ? 8 : 3; });
#ifndef AMD_COMPILER  // Its tiles cannot be parted again once they have lost their parent's type.
  const auto got = on_device(1, 64, [] __device__(int id) {
    const cg::thread_block_tile<16> outer = cg::tiled_partition<16>(cg::this_thread_block());
    const auto inner = cg::tiled_partition<4>(outer);
    return inner.shfl_down(id, 1) + 100 * inner.ballot(id % 8 == 1) + 1000 * outer.meta_group_rank() +
           10000 * inner.meta_group_rank() + 100000 * inner.meta_group_size() + 1000000 * outer.shfl(id, 17);
  });
  expect_each(got, [](int id) {
    return (id % 4 == 3 ? id : id + 1) + (id % 8 < 4 ? 200 : 0) + 1000 * (id / 16) + 10000 * (id % 16 / 4) + 400000 +
           1000000 * (id / 16 * 16 + 1);
  });
#endif
}

#if !defined AMD_COMPILER || WARP_SIZE == 32  // Its tiles of a coalesced group have masks of 32 bits.
CASE(groups_as_wide_as_a_warp) {
  const auto got = on_device(1, 2 * W, [] __device__(int id) -> long {
    const auto warp = cg::tiled_partition<W>(cg::this_thread_block());
    const long last = warp.shfl(id, W - 1) + 1000 * __popcll(warp.ballot(id % 2));
    if (id % 4) return last;
    const cg::coalesced_group some = cg::coalesced_threads();
    return last + 100000 * some.thread_rank() + 10000000l * cg::tiled_partition(some, 4).shfl(id, 3);
  });
  expect_each(got, [](int id) { return id / W * W + W - 1 + 500 * W + (id % 4 ? 0 : 100000 * (id % W / 4) + 10000000l * (id | 12)); });
}
#endif

// Each thread needs the result of the one before it, in a loop that all lanes of its warp stay in.
CASE(a_chain_through_the_lanes_of_each_warp) {
  int* const results = device_zeros<int>(3 * W + 1);
  const auto got = on_device(1, 3 * W, [=] __device__(int id) {
    const int own = 3 * W - 1 - id;
    int found = 0;
    while (__any(!found))
      if (!found && (found = own ? atomicAdd(results + own, 0) : 1)) atomicExch(results + own + 1, found + 2);
    return found;
  });
  expect_each(got, [](int id) { return 1 + 2 * (3 * W - 1 - id); });
}

// Programs reduce over `warpSize` lanes in blocks of fewer threads.
CASE(a_lane_without_a_thread_gives_zero) {
  const auto got = on_device(1, 24, [] __device__(int) {
    int sum = __lane_id() + 1;
    for (int distance = W / 2; distance; distance /= 2) sum += __shfl_down(sum, distance);
    return __shfl(sum, 0);
  });
  expect_each(got, [](int) { return 24 * 25 / 2; });
}

CASE(a_lane_that_has_returned_or_branched_gives_zero) {
  const auto got = on_device(1, 2 * W, [] __device__(int id) {
    const auto total = [](double sum) {
      for (int distance = W / 2; distance; distance /= 2) sum += __shfl_down(sum, distance);
      return int(__shfl(sum, 0));
    };
    const int lane = id % W, first = lane < 11 ? total(lane + 1) : 0;
    return lane >= 20 ? -1 : first + 1000 * total(lane + 1);
  });
  expect_each(got, [](int id) { return id % W >= 20 ? -1 : (id % W < 11 ? 66 : 0) + 210000; });
}

// With 64 lanes, no thread of the upper half has set them.
CASE(lanes_may_branch_on_variables_that_only_others_have_set) {
  using Pair = int __attribute__((ext_vector_type(2)));
  const Pair* const given = reinterpret_cast<const Pair*>(upload(std::vector<int>{3, 4}));
  int* const seen = device_zeros<int>(2);
  const auto got = on_device(1, W, [=] __device__(int) {
    int one;
    Pair both;
    if (__lane_id() < 2) one = given->x * (__lane_id() + 1), both = given[__lane_id() / 2];
    if (one == 6) seen[0] = 1;
    if (both.y == 5) seen[1] = 1;
    return __shfl(one, 1) + 10 * __shfl(both.x, 0);
  });
  expect_each(got, [](int) { return 36; });
}

// With 64 lanes, each of these is out of range in all of the upper half.
CASE(lanes_may_branch_on_results_that_are_out_of_range) {
  using Pair = int __attribute__((ext_vector_type(2)));
  int* const seen = device_zeros<int>(5);
  const auto got = on_device(1, W, [=] __device__(int id) {
    const int half = __lane_id() / 32;
    if (int(1e10f * half) == 5) seen[0] = 1;
    if (Pair{id, id * id}[2 * half] == 5) seen[1] = 1;
    if (1000 / (id * (half ^ 1) + (half ^ 1)) == 5) seen[2] = 1;
    if (__builtin_clz(half ^ 1) * id == 31) seen[3] = 1;
    if (__builtin_ctz(2 * (half ^ 1)) * id == 5) seen[4] = 1;
    return __shfl_xor(id, 1);
  });
  expect_each(got, [](int id) { return id ^ 1; });
}

#if !defined AMD_COMPILER || WARP_SIZE == 32  // Its tiles of a coalesced group have masks of 32 bits.
CASE(coalesced_groups) {
  const auto got = on_device(1, 32, [] __device__(int id) -> long {
    if (id % 3) return -1;
    const cg::coalesced_group active = cg::coalesced_threads(), four = cg::tiled_partition(active, 4);
    const cg::coalesced_group parity = cg::binary_partition(cg::tiled_partition(active, 64), id % 2);
    return active.shfl_up(id, 1) + 100 * four.size() + 1000 * four.shfl(id, 0) + 100000 * parity.thread_rank() +
           1000000 * active.ballot(id >= 27);
  });
  expect_each(got, [](int id) {
    if (id % 3) return -1l;
    return (id ? id - 3 : 0) + (id < 24 ? 400 : 300) + 1000 * (id / 12 * 12) + 100000 * (id / 6) + 1000000l * (3 << 9);
  });
}
#endif

__global__ void pass_round(int* cells) {
  const cg::grid_group grid = cg::this_grid();
  int value = grid.thread_rank() + grid.is_valid();
  for (int round = 0; round < 3; round++) {
    cells[grid.thread_rank()] = value;
    grid.sync();
    value = cells[(grid.thread_rank() + 50) % grid.size()];
    grid.sync();
  }
  cells[grid.thread_rank()] = value;
}

CASE(grid_sync) {
  int* cells = device_zeros<int>(128);
  void* arguments[] = {&cells};
  OK(hipLaunchCooperativeKernel(pass_round, dim3(2), dim3(64), arguments, 0, nullptr));
  expect_each(download(cells, 128), [](int id) { return (id + 150) % 128 + 1; });
}

CASE(blocks_name_every_processor) {
  int count;
  OK(hipDeviceGetAttribute(&count, hipDeviceAttributeMultiprocessorCount, 0));
#ifdef AMD_COMPILER
  if (count > 64) return void(std::puts("skipped: the fields of AMD's __smid cannot name so many processors"));
#endif
  // There the lowest bit picks one of the two compute units of a processor.
  const int step = is_gfx11_machine_code() ? 2 : 1;
  expect_each(on_device(2 * count, 3, [] __device__(int) { return __smid(); }), [=](int id) { return id / 3 % count * step; });
}

// Coordinates, and operations of a whole block, a grid, or the grids of several devices.
#pragma once

EXPORT u64 __ockl_get_local_id(u32 axis) { return axis < 3 ? __hipze_thread_idx(axis) : 0; }
EXPORT u64 __ockl_get_group_id(u32 axis) { return axis < 3 ? __hipze_block_idx(axis) : 0; }
EXPORT u64 __ockl_get_local_size(u32 axis) { return axis < 3 ? __hipze_block_dim(axis) : 1; }
EXPORT u64 __ockl_get_num_groups(u32 axis) { return axis < 3 ? __hipze_grid_dim(axis) : 1; }
EXPORT u64 __ockl_get_global_size(u32 axis) { return __ockl_get_num_groups(axis) * __ockl_get_local_size(axis); }
EXPORT u64 __ockl_get_global_id(u32 axis) {
  return __ockl_get_group_id(axis) * __ockl_get_local_size(axis) + __ockl_get_local_id(axis);
}

namespace {

// The three axes as one number, of which x is the lowest part.
template <class Index, class Size> HIPZE_DEVICE u64 linear(Index index, Size size) {
  return (u64(index(2)) * size(1) + index(1)) * size(0) + index(0);
}
template <class Size> HIPZE_DEVICE u64 product(Size size) { return u64(size(0)) * size(1) * size(2); }

HIPZE_DEVICE u64 block_rank() { return linear(__hipze_block_idx, __hipze_grid_dim); }
HIPZE_DEVICE u64 rank_in_grid() {
  return block_rank() * product(__hipze_block_dim) + linear(__hipze_thread_idx, __hipze_block_dim);
}

__shared__ int block_total;

// Every thread resets the total, since any one of them may have left the kernel.
template <class Combine> HIPZE_DEVICE int reduce_block(int value, int identity, Combine combine) {
  __hipze_barrier();
  block_total = identity;
  __hipze_barrier();
  if (value != identity) combine(&block_total, value);
  __hipze_barrier();
  return block_total;
}

}  // namespace

#define BLOCK_REDUCTION(operation, identity)                                                      \
  EXPORT int __ockl_wgred_##operation##_i32(int value) {                                          \
    return reduce_block(value, identity, [](int* total, int own) {                                \
      __hip_atomic_fetch_##operation(total, own, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP); \
    });                                                                                           \
  }
BLOCK_REDUCTION(add, 0)
BLOCK_REDUCTION(and, -1)
BLOCK_REDUCTION(or, 0)

EXPORT int __ockl_grid_is_valid() { return __hipze_grid_state() != nullptr; }

// The counter runs on from the launch, so it needs no reset between barriers.
static HIPZE_DEVICE void await_arrivals(GLOBAL u64* arrivals, u64 members) {
  const u64 goal = (__hip_atomic_fetch_add(arrivals, 1, DEVICE_RELAXED) / members + 1) * members;
  while (__hip_atomic_load(arrivals, DEVICE_RELAXED) < goal) {
  }
}

EXPORT void __ockl_grid_sync() {
  if (!__ockl_grid_is_valid()) __hipze_fault(Fault::GridSyncWithoutCooperativeLaunch);
  __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE);
  __hipze_barrier();
  if ((__hipze_thread_idx(0) | __hipze_thread_idx(1) | __hipze_thread_idx(2)) == 0)
    await_arrivals(&__hipze_grid_state()->arrivals, product(__hipze_grid_dim));
  __hipze_barrier();
  __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE);
}

// In a launch on one device, that grid is all there is.
EXPORT int __ockl_multi_grid_is_valid() { return __ockl_grid_is_valid() && __hipze_grid_state()->grid_count; }
EXPORT u32 __ockl_multi_grid_num_grids() { return __ockl_multi_grid_is_valid() ? __hipze_grid_state()->grid_count : 1; }
EXPORT u32 __ockl_multi_grid_grid_rank() { return __ockl_multi_grid_is_valid() ? __hipze_grid_state()->grid_rank : 0; }
EXPORT u32 __ockl_multi_grid_size() {
  return __ockl_multi_grid_is_valid() ? __hipze_grid_state()->all_threads : product(__ockl_get_global_size);
}
EXPORT u32 __ockl_multi_grid_thread_rank() {
  return (__ockl_multi_grid_is_valid() ? __hipze_grid_state()->threads_before : 0) + rank_in_grid();
}

// One thread of each grid waits for the other grids, between two barriers of its own.
EXPORT void __ockl_multi_grid_sync() {
  __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM);
  __ockl_grid_sync();
  const GLOBAL GridState* state = __hipze_grid_state();
  if (state->grid_count && rank_in_grid() == 0) {
    const u64 round = state->multi_arrivals[state->grid_rank] + 1;
    __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM);
    state->multi_arrivals[state->grid_rank] = round;
    for (u32 grid = 0; grid < state->grid_count;) grid += state->multi_arrivals[grid] >= round;
    __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM);
  }
  __ockl_grid_sync();
  __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM);
}

// Level Zero does not say where a block runs, so the blocks are dealt out in turn.
EXPORT u32 __smid() { return block_rank() % (__hipze_segment()->processors ?: 1); }

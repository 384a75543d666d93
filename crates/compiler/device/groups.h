// Coordinates, and operations of a whole block or grid.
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

// The state counts the arrivals of blocks since the launch, so it needs no reset between barriers.
EXPORT void __ockl_grid_sync() {
  GLOBAL u64* arrivals = __hipze_grid_state();
  if (!arrivals) __hipze_fault(Fault::GridSyncWithoutCooperativeLaunch);
  __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE);
  __hipze_barrier();
  if ((__hipze_thread_idx(0) | __hipze_thread_idx(1) | __hipze_thread_idx(2)) == 0) {
    const u64 blocks = u64(__hipze_grid_dim(0)) * __hipze_grid_dim(1) * __hipze_grid_dim(2);
    const u64 goal = (__hip_atomic_fetch_add(arrivals, 1, DEVICE_RELAXED) / blocks + 1) * blocks;
    while (__hip_atomic_load(arrivals, DEVICE_RELAXED) < goal) {
    }
  }
  __hipze_barrier();
  __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE);
}

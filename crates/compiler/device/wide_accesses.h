// Loads and stores of 128 bits in inline assembly. AMD's hardware makes an aligned one in one piece, and programs pass a
// flag with its value that way. Our devices may split it, so each address has a sequence lock: a count that is odd while
// a store is under way.
#pragma once

namespace {

using Words = u32 __attribute__((ext_vector_type(4)));

constexpr u32 SEQUENCE_LOCKS = 1024;
__device__ u32 sequence_locks[SEQUENCE_LOCKS];

HIPZE_DEVICE u32* lock_of(const volatile u32* cells) { return sequence_locks + u64(cells) / 16 % SEQUENCE_LOCKS; }

}  // namespace

EXPORT_INLINE Words __hipze_amd_load_128(const volatile u32* cells) {
  for (u32* lock = lock_of(cells);;) {
    const u32 count = __hip_atomic_load(lock, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
    const Words words = {cells[0], cells[1], cells[2], cells[3]};
    __scoped_atomic_thread_fence(__ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE);
    if (count % 2 == 0 && count == __hip_atomic_load(lock, DEVICE_RELAXED)) return words;
  }
}

// The vote keeps the store inside the loop, so that no lane holds a lock while others of its warp spin.
EXPORT_INLINE void __hipze_amd_store_128(volatile u32* cells, Words words) {
  u32* lock = lock_of(cells);
  bool is_pending = true;
  do {
    if (is_pending && __hip_atomic_fetch_or(lock, 1, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) % 2 == 0) {
      __scoped_atomic_thread_fence(__ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
      for (int i = 0; i < 4; i++) cells[i] = words[i];
      __hip_atomic_fetch_add(lock, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
      is_pending = false;
    }
  } while (ballot(is_pending));
}

// Device malloc and free. The heap starts with a cursor and a bitmap of the units in use, so zeroed memory is an
// empty heap. Nothing takes a lock, because the lanes of a warp cannot wait for each other.
#pragma once

namespace {

class Heap {
 public:
  HIPZE_DEVICE explicit Heap(const GLOBAL Table* table) {
    const u64 bytes = table->heap_bytes < unit ? 0 : table->heap_bytes - unit;
    // A word of the bitmap covers 32 units. Words in multiples of 8 keep the units aligned.
    const u64 words = bytes / (32 * unit + 4) / 8 * 8;
    cursor = (GLOBAL u64*)table->heap;
    bitmap = table->heap + unit / 4;
    units = (GLOBAL u8*)(bitmap + words);
    count = words * 32;
  }

  HIPZE_DEVICE void* allocate(u64 bytes) {
    if (bytes == 0 || bytes >= count * unit) return nullptr;
    const u64 need = (bytes + header + unit - 1) / unit;
    // Threads start at different places, which are free until the cursor has gone round once.
    u64 start = __hip_atomic_fetch_add(cursor, need, DEVICE_RELAXED) % count;
    for (u64 passed = 0; passed <= count + need;) {
      const u64 next = start + need > count ? count : claim(start, start + need);
      if (next == claimed) {
        __scoped_atomic_thread_fence(__ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE);
        *(GLOBAL u64*)(units + start * unit) = need;
        return (void*)(units + start * unit + header);
      }
      passed += next - start;
      start = next == count ? 0 : next;
    }
    return nullptr;
  }

  HIPZE_DEVICE void free(void* pointer) {
    const u64 offset = u64(pointer) - u64(units) - header;
    if (offset >= count * unit || offset % unit) __hipze_fault(Fault::Trap);
    // A second free would take the units from whoever gets them next.
    if (!(__hip_atomic_load(bitmap + offset / unit / 32, DEVICE_RELAXED) >> offset / unit % 32 & 1)) __hipze_fault(Fault::Trap);
    const u64 need = *(GLOBAL u64*)(units + offset);
    __scoped_atomic_thread_fence(__ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
    release(offset / unit, offset / unit + need);
  }

 private:
  static constexpr u64 unit = 32, header = 16, claimed = ~0ul;

  // The bits of the word of `from` that stand for the units from there up to `end`.
  static HIPZE_DEVICE u32 bits(u64 from, u64 end) {
    return ~0u << from % 32 & (end / 32 > from / 32 ? ~0u : (1u << end % 32) - 1);
  }

  // Takes all of the units or none. On failure, gives the unit after one that is in the way.
  HIPZE_DEVICE u64 claim(u64 start, u64 end) {
    for (u64 at = start; at < end; at = (at | 31) + 1) {
      const u32 wanted = bits(at, end);
      u32 seen = __hip_atomic_load(bitmap + at / 32, DEVICE_RELAXED);
      while (!(seen & wanted) &&
             !__hip_atomic_compare_exchange_strong(bitmap + at / 32, &seen, seen | wanted, __ATOMIC_RELAXED,
                                                   DEVICE_RELAXED)) {
      }
      if (seen & wanted) {
        release(start, at);
        const u32 obstacle = 31 - __builtin_clz(seen & wanted);
        return at / 32 * 32 + obstacle + __builtin_ctzg(~(seen >> obstacle), 32);
      }
    }
    return claimed;
  }

  HIPZE_DEVICE void release(u64 start, u64 end) {
    for (u64 at = start; at < end; at = (at | 31) + 1)
      __hip_atomic_fetch_and(bitmap + at / 32, ~bits(at, end), DEVICE_RELAXED);
  }

  GLOBAL u64* cursor;
  GLOBAL u32* bitmap;
  GLOBAL u8* units;
  u64 count;
};

__device__ __attribute__((noinline)) void* allocate(const GLOBAL Table* table, u64 bytes) {
  return Heap(table).allocate(bytes);
}

}  // namespace

EXPORT unsigned long long __ockl_dm_alloc(unsigned long long bytes) {
  return u64(allocate(__hipze_heap_table(), bytes));
}

EXPORT void __ockl_dm_dealloc(unsigned long long address) {
  if (address) Heap(__hipze_heap_table()).free((void*)address);
}

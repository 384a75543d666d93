// Device malloc and free. A heap starts with a cursor and a bitmap of the units in use, so zeroed memory is an empty
// heap. Nothing takes a lock, because the lanes of a warp cannot wait for each other.
#pragma once

namespace {

// Which units of a heap are in use.
struct Units {
  static constexpr u64 none = ~0ul;

  GLOBAL u64* cursor;
  GLOBAL u32* bitmap;
  u64 count;

  // The first of `need` units in a row, which is a multiple of `align`.
  HIPZE_DEVICE u64 take(u64 need, u64 align) {
    // Threads start at different places, which are free until the cursor has gone round once.
    u64 start = __hip_atomic_fetch_add(cursor, need, DEVICE_RELAXED) % count;
    for (u64 passed = 0; passed <= count + need;) {
      const u64 aligned = (start + align - 1) / align * align;
      const u64 next = aligned + need > count ? count : claim(aligned, aligned + need);
      if (next == claimed) {
        __scoped_atomic_thread_fence(__ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE);
        return aligned;
      }
      passed += next - start;
      start = next == count ? 0 : next;
    }
    return none;
  }

  // A second free would take the units from whoever gets them next.
  HIPZE_DEVICE bool is_taken(u64 unit) const {
    return unit < count && __hip_atomic_load(bitmap + unit / 32, DEVICE_RELAXED) >> unit % 32 & 1;
  }

  HIPZE_DEVICE void give_back(u64 start, u64 need) {
    __scoped_atomic_thread_fence(__ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
    release(start, start + need);
  }

 private:
  static constexpr u64 claimed = ~0ul;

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
};

// Each block has its number of units in a header.
class Heap {
 public:
  HIPZE_DEVICE explicit Heap(const GLOBAL Table* table) {
    const u64 bytes = table->heap_bytes < unit ? 0 : table->heap_bytes - unit;
    // A word of the bitmap covers 32 units. Words in multiples of 8 keep the units aligned.
    const u64 words = bytes / (32 * unit + 4) / 8 * 8;
    units = {(GLOBAL u64*)table->heap, table->heap + unit / 4, words * 32};
    memory = (GLOBAL u8*)(units.bitmap + words);
  }

  HIPZE_DEVICE void* allocate(u64 bytes) {
    if (bytes == 0 || bytes >= units.count * unit) return nullptr;
    const u64 need = (bytes + header + unit - 1) / unit, start = units.take(need, 1);
    if (start == Units::none) return nullptr;
    *(GLOBAL u64*)(memory + start * unit) = need;
    return (void*)(memory + start * unit + header);
  }

  HIPZE_DEVICE void free(void* pointer) {
    const u64 offset = u64(pointer) - u64(memory) - header;
    if (offset % unit || !units.is_taken(offset / unit)) __hipze_fault(Fault::Trap);
    units.give_back(offset / unit, *(GLOBAL u64*)(memory + offset));
  }

 private:
  static constexpr u64 unit = 32, header = 16;

  Units units;
  GLOBAL u8* memory;
};

// The memory that AMD's own `malloc` asks its host for: whole pages, and slabs that are aligned to their size. That
// `malloc` has its state in front. Then come the cursor, the bitmap, and each block's number of pages.
class PageHeap {
 public:
  HIPZE_DEVICE explicit PageHeap(const GLOBAL Table* table) {
    const u64 start = u64(table->heap), most = table->heap_bytes / page;
    GLOBAL u32* const own = table->heap + amd_state_bytes / 4;
    lengths = own + 2 + most / 32 + 1;
    memory = (u64(lengths + most) + slab - 1) / slab * slab;
    pages = {(GLOBAL u64*)own, own + 2, (start + table->heap_bytes - memory) / page};
  }

  HIPZE_DEVICE u64 allocate(u64 bytes) {
    if (bytes == 0 || bytes > pages.count * page) return 0;
    const u64 need = (bytes + page - 1) / page, start = pages.take(need, bytes == slab ? need : 1);
    if (start == Units::none) return 0;
    lengths[start] = need;
    return memory + start * page;
  }

  HIPZE_DEVICE bool free(u64 address) {
    const u64 start = (address - memory) / page;
    return pages.is_taken(start) && (pages.give_back(start, lengths[start]), true);
  }

 private:
  static constexpr u64 page = 4096, slab = 2 << 20, amd_state_bytes = 128 << 10;

  Units pages;
  GLOBAL u32* lengths;
  u64 memory;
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

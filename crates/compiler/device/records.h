// printf and assert, which write records for the host to format.
#pragma once

namespace {

// Walks a format and says what each argument is.
class Conversions {
 public:
  HIPZE_DEVICE explicit Conversions(const char* format) : at(format) {}

  // Steps past what consumes `argument`. For a `%s`, gives the most bytes that it prints; otherwise -1.
  HIPZE_DEVICE long next(u64 argument) {
    while (const char letter = *at) {
      at++;
      if (!inside) {
        inside = letter == '%';
        precision = -1;
      } else if (letter == '*') {
        if (precision == 0) precision = int(argument);
        return -1;
      } else if (letter == '.') {
        precision = 0;
      } else if (letter >= '0' && letter <= '9') {
        if (precision >= 0 && precision < 100000000) precision = precision * 10 + (letter - '0');
      } else if (letter == '%') {
        inside = false;
      } else if (ends_one(letter)) {
        inside = false;
        return letter != 's' ? -1 : precision < 0 ? __INT_MAX__ : precision;
      }
    }
    return -1;
  }

  static HIPZE_DEVICE bool ends_one(char letter) { return letter == '%' || (letter >= 'A' && !is_length(letter)); }

 private:
  static HIPZE_DEVICE bool is_length(char c) {
    return c == 'h' || c == 'l' || c == 'L' || c == 'j' || c == 'z' || c == 't' || c == 'q';
  }

  const char* at;
  bool inside = false;
  int precision = -1;
};

HIPZE_DEVICE u64 tagged(u32 kind, u64 length) { return length << 32 | kind; }

// Calls `item(text, length, value)` for the format and each argument; `text` is null for a plain value.
template <class Item> HIPZE_DEVICE void for_each_item(const char* format, const u64* arguments, u32 count, Item item) {
  Conversions conversions(format);
  for (u32 i = 0; i <= count; i++) {
    const u64 value = i ? arguments[i - 1] : u64(format);
    const long limit = i ? conversions.next(value) : __INT_MAX__;
    const char* text = limit < 0 ? nullptr : (const char*)value;
    u32 length = 0;
    while (text && length < limit && text[length]) length++;
    item(text, text ? length : 8, value);
  }
}

struct Record {
  const GLOBAL Table* table;
  RecordKind kind;
  const char* format;
  const u64* arguments;
  u32 count;

  HIPZE_DEVICE u64 words() const {
    u64 total = 1;
    for_each_item(format, arguments, count, [&](const char*, u32 length, u64) { total += 1 + (length + 7) / 8; });
    return total;
  }

  HIPZE_DEVICE bool claim(u64 words) const {
    GLOBAL u64* claimed = &table->record_counters->claimed;
    const auto fits = [&](u64 before) {
      return long(before + words - table->record_status->consumed) <= long(table->record_capacity);
    };
    // Looking first keeps those that wait from crowding each other out.
    if (!fits(__hip_atomic_load(claimed, DEVICE_RELAXED))) return false;
    if (fits(__hip_atomic_fetch_add(claimed, words, DEVICE_RELAXED))) return true;
    __hip_atomic_fetch_sub(claimed, words, DEVICE_RELAXED);
    return false;
  }

  HIPZE_DEVICE void write(u64 words) const {
    const u64 start = __hip_atomic_fetch_add(&table->record_counters->cursor, words, DEVICE_RELAXED);
    const u64 mask = table->record_capacity - 1;
    volatile GLOBAL u64* ring = table->record_ring;
    u64 place = start;
    for_each_item(format, arguments, count, [&](const char* text, u32 length, u64 value) {
      ring[++place & mask] = tagged(u32(text ? ItemKind::Text : ItemKind::Value), length);
      for (u32 done = 0; done < length; done += 8) {
        u64 word = text ? 0 : value;
#pragma nounroll
        for (u32 i = done; text && i < length && i < done + 8; i++) word |= u64(u8(text[i])) << i % 8 * 8;
        ring[++place & mask] = word;
      }
    });
    __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM);
    ring[start & mask] = tagged(u32(kind), words);
  }
};

// Where the ring is full, it may wait for the host to make room. A record that is dropped instead is no loss to report.
// It never waits for another warp, which its name tells the CPU device: see `NO_YIELD_MARK` in `cpu_abi.rs`.
__device__ __attribute__((noinline)) bool ze_no_yield_write_record(const GLOBAL Table* table, RecordKind kind,
                                                                   const char* format, const u64* arguments, u32 count,
                                                                   bool may_wait) {
  const Record record{table, kind, format, arguments, count};
  const u64 words = record.words();
  volatile GLOBAL RecordStatus* status = table->record_status;
  bool is_written;
  // Being volatile keeps the writing inside the loop: a lane that held its claim until the others had theirs could wait
  // for ever.
  for (volatile bool goes_on = true; goes_on;) {
    if ((is_written = record.claim(words))) record.write(words);
    goes_on = !is_written && may_wait && words <= table->record_capacity && status->readers;
  }
  if (!is_written && may_wait) status->lost = 1;
  return is_written;
}

HIPZE_DEVICE bool write_record(RecordKind kind, const char* format, const u64* arguments, u32 count, bool may_wait = true) {
  return ze_no_yield_write_record(__hipze_record_table(), kind, format, arguments, count, may_wait);
}

}  // namespace

// What the compiler turns `printf` into, where its result is not used, where it is, and with -mprintf-kind=buffered.
EXPORT int __hipze_printf(const char* format, const u64* arguments, u32 count) {
  return format && write_record(RecordKind::Stdout, format, arguments, count) ? 0 : -1;
}
EXPORT int __hipze_printf_counted(const char* format, const u64* arguments, u32 count) {
  return __hipze_printf(format, arguments, count) ?: printed_length(format, arguments, count, false);
}
EXPORT int __hipze_printf_buffered(const char* format, const u64* arguments, u32 count) {
  return __hipze_printf(format, arguments, count);
}

// The bits of `double(value)`, so that a device without fp64 can print a float.
EXPORT u64 __hipze_promoted(float value) {
  const u32 bits = __builtin_bit_cast(u32, value), size = bits & 0x7fffffff;
  const u32 shift = size < 1 << 23 ? __builtin_clz(size | 1) - 8 : 0;
  const u64 raise = size == 0 ? 0 : size >= 0xff << 23 ? 2047 - 255 : 1023 - 127 - shift;
  return u64(bits >> 31) << 63 | (u64(size << shift) << 29) + (raise << 52);
}

EXPORT void __assert_fail(const char* assertion, const char* file, u32 line, const char* function) {
  const u64 arguments[] = {u64(file), line, u64(function), u64(assertion)};
  // A whole grid may fail, so only the first messages wait for room.
  const bool is_first = !__hipze_record_table()->record_status->fault;
  write_record(RecordKind::Stderr, "%s:%u: %s: Device-side assertion `%s' failed.\n", arguments, 4, is_first);
  __hipze_fault(Fault::Assert);
}

EXPORT void abort() { __hipze_fault(Fault::Trap); }

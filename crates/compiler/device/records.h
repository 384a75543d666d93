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
      } else if (letter >= 'A' && !is_length(letter)) {
        inside = false;
        return letter != 's' ? -1 : precision < 0 ? __INT_MAX__ : precision;
      }
    }
    return -1;
  }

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

__device__ __attribute__((noinline)) bool write_record(const GLOBAL Table* table, RecordKind kind, const char* format,
                                                       const u64* arguments, u32 count) {
  u64 words = 1;
  for_each_item(format, arguments, count, [&](const char*, u32 length, u64) { words += 1 + (length + 7) / 8; });

  GLOBAL RecordCounters* counters = table->record_counters;
  const u64 end = __hip_atomic_fetch_add(&counters->claimed, words, DEVICE_RELAXED) + words;
  if (long(end - table->record_status->consumed) > long(table->record_capacity)) {
    __hip_atomic_fetch_sub(&counters->claimed, words, DEVICE_RELAXED);
    table->record_status->lost = 1;
    return false;
  }
  const u64 start = __hip_atomic_fetch_add(&counters->cursor, words, DEVICE_RELAXED);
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
  return true;
}

}  // namespace

// What the compiler turns `printf` into. Like CUDA's, it gives the number of arguments, or -1.
EXPORT int __hipze_printf(const char* format, const u64* arguments, u32 count) {
  return format && write_record(__hipze_record_table(), RecordKind::Stdout, format, arguments, count) ? int(count) : -1;
}

EXPORT void __assert_fail(const char* assertion, const char* file, u32 line, const char* function) {
  const u64 arguments[] = {u64(file), line, u64(function), u64(assertion)};
  write_record(__hipze_record_table(), RecordKind::Stderr, "%s:%u: %s: Device-side assertion `%s' failed.\n", arguments,
               4);
  __hipze_fault(Fault::Assert);
}

EXPORT void abort() { __hipze_fault(Fault::Trap); }

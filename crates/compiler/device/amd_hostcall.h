// Serves the calls that AMD's machine code makes to its host, which is how it prints and how its `malloc` gets memory.
//
// The code takes a packet from a buffer that a whole device shares, fills it, rings a doorbell, and sleeps until the
// host clears a flag. Here each lane has a private buffer of one packet, and the warp serves itself when it sleeps.
#pragma once

namespace {

// Counts what the host will print of a message: a word for the stream, the format, and the arguments with their strings
// in place. It keeps only the conversions and a word for each argument, so the texts may have any length.
class MessageLength {
 public:
  HIPZE_DEVICE void begin() { part = Part::Stream, literals = letters = count = 0, is_in_conversion = false; }

  HIPZE_DEVICE void add(u64 word) {
    if (part == Part::Stream) {
      part = Part::Format;
    } else if (part == Part::Format) {
#pragma nounroll
      for (u32 shift = 0; shift < 64 && part == Part::Format; shift += 8) add_letter(word >> shift);
    } else {
      if (part == Part::Argument) {
        if (count == MAX_ARGUMENTS) return void(part = Part::Overflow);
        part = conversions.next(word) < 0 ? Part::Argument : Part::Text;
        arguments[count++] = part == Part::Text ? 0 : word;
      }
#pragma nounroll
      for (u32 shift = 0; shift < 64 && part == Part::Text; shift += 8)
        u8(word >> shift) ? void(arguments[count - 1]++) : void(part = Part::Argument);
    }
  }

  HIPZE_DEVICE bool is_known() const { return part != Part::Overflow; }
  HIPZE_DEVICE int total() const { return literals + printed_length(format, arguments, count, true); }

 private:
  static constexpr u32 MAX_LETTERS = 2048, MAX_ARGUMENTS = 400;

  HIPZE_DEVICE void add_letter(char letter) {
    if (letter && letter != '%' && !is_in_conversion) return void(literals++);
    if (letters == MAX_LETTERS) return void(part = Part::Overflow);
    format[letters++] = letter;
    is_in_conversion = !is_in_conversion || !Conversions::ends_one(letter);
    if (!letter) part = Part::Argument, conversions = Conversions(format);
  }

  enum class Part : u32 { Stream, Format, Argument, Text, Overflow } part;
  u32 literals, letters, count;
  bool is_in_conversion;
  Conversions conversions;
  char format[MAX_LETTERS];
  u64 arguments[MAX_ARGUMENTS];
};

struct Hostcall {
  static constexpr u32 PRINTF_SERVICE = 2, MEMORY_SERVICE = 3, PIECE_WORDS = 40;

  // AMD's layouts: the buffer, a signal, a packet's header, and each lane's part of the packet. The translator sets
  // all before the payload, in `hostcall_buffer.rs`.
  u64 headers, payloads, doorbell, free_stack, ready_stack, index_mask;
  u64 signal[8];
  u64 next, lanes;
  u32 service, is_pending;
  u64 payload[64][8];

  // The arguments of the next record of kind `Piece`.
  u64 piece[PIECE_WORDS];
  u32 piece_words;
  MessageLength length;

  // The first word of a call tells whether the message begins or ends, and how many words follow. One `assert` has
  // about ten calls, so this is kept out of line, which a function that faults cannot be.
  __device__ __attribute__((noinline)) void ze_no_yield_print(const GLOBAL Table* table, u64* call) {
    if (call[0] & 1) {
      piece[0] = 2 * __hip_atomic_fetch_add(&table->record_counters->messages, 1, DEVICE_RELAXED);
      piece_words = 1;
      length.begin();
    }
#pragma nounroll
    for (u32 i = 0; i < (call[0] >> 5 & 7); i++) length.add(piece[piece_words++] = call[1 + i]);
    const bool is_last = call[0] & 2;
    if (is_last || piece_words + 7 > PIECE_WORDS) {
      piece[0] |= is_last;
      // A format without conversions makes each argument a plain value.
      const u64 no_format = 0;
      ze_no_yield_write_record(table, RecordKind::Piece, (const char*)&no_format, piece, piece_words, true);
      piece_words = 1;
    }
    call[0] = is_last && length.is_known() ? length.total() : call[0] & ~1ul;
  }
};

static_assert(sizeof(Hostcall) <= 10240 && __builtin_offsetof(Hostcall, payload) == 136, "as in the translator");

// A call has the address to free, or else the size to allocate. Tells whether it was valid.
__device__ __attribute__((noinline)) bool ze_no_yield_provide_memory(const GLOBAL Table* table, u64* call) {
  if (call[0]) return PageHeap(table).free(call[0]);
  call[0] = PageHeap(table).allocate(call[1]);
  if (!call[0]) table->record_status->heap_shortage = call[1];
  return true;
}

}  // namespace

// All lanes call this together. Only the first lane of a call has filled the header.
EXPORT_INLINE void __hipze_amd_hostcall_serve(void* memory, bool may_allocate) {
  Hostcall& it = *(Hostcall*)memory;
  const u64 pending = ballot(it.is_pending & 1);
  if (!pending) return;
  const u32 first = __builtin_ctzl(pending), service = __hipze_shuffle(it.service, first);
  const u64 lanes = __hipze_shuffle(it.lanes, first) | u64(__hipze_shuffle(it.lanes >> 32, first)) << 32;
  const bool prints = service == Hostcall::PRINTF_SERVICE;
  if (!prints && !(may_allocate && service == Hostcall::MEMORY_SERVICE)) __hipze_fault(Fault::UnknownHostcall);
  it.is_pending = 0;
  bool fails = false;
  if (lanes >> __hipze_lane() & 1) {
    u64* const call = it.payload[__hipze_lane()];
    if (prints) {
      it.ze_no_yield_print(__hipze_record_table(), call);
      fails = !it.length.is_known();
    } else if (may_allocate) {
      fails = !ze_no_yield_provide_memory(__hipze_heap_table(), call);
    }
  }
  // The whole warp ends. If one lane could, the others would count as divergent in all the rest of the kernel.
  if (ballot(fails)) __hipze_fault(prints ? Fault::LongPrintf : Fault::Trap);
}

// The zeroed memory in which AMD's `malloc` keeps its state.
EXPORT u64 __hipze_amd_heap_state() { return u64(__hipze_heap_table()->heap); }

// Serves the calls that AMD's machine code makes to its host, which is how it prints.
//
// The code takes a packet from a buffer that a whole device shares, fills it, rings a doorbell, and sleeps until the
// host clears a flag. Here each lane has a private buffer of one packet, and the warp serves itself when it sleeps.
#pragma once

namespace {

struct Hostcall {
  // AMD's layouts: the buffer, a packet's header, a signal, and each lane's part of the packet.
  u64 headers, payloads, doorbell, free_stack, ready_stack, index_mask;
  u64 next, lanes;
  u32 service, is_pending;
  u64 signal[8];
  u64 payload[32][8];

  // A message takes several calls. It has a stream, a format, and arguments with their strings in place.
  static constexpr u32 MESSAGE_WORDS = 512, MAX_ARGUMENTS = 64, PRINTF_SERVICE = 2;
  u64 length, message[MESSAGE_WORDS];

  HIPZE_DEVICE u64 print(const GLOBAL Table* table) {
    if (length >= MESSAGE_WORDS) return table->record_status->lost = 1, -1;
    message[length] = 0;
    auto after_text = [&](u64 at) {
      u64 bytes = 0;
      while (((const char*)&message[at])[bytes]) bytes++;
      return at + bytes / 8 + 1;
    };
    const char* format = (const char*)&message[1];
    Conversions conversions(format);
    u64 arguments[MAX_ARGUMENTS];
    u32 count = 0;
    for (u64 at = after_text(1); at < length; count++) {
      if (count == MAX_ARGUMENTS) return table->record_status->lost = 1, -1;
      const bool is_text = conversions.next(message[at]) >= 0;
      arguments[count] = is_text ? u64(&message[at]) : message[at];
      at = is_text ? after_text(at) : at + 1;
    }
    const RecordKind kind = message[0] & 1 ? RecordKind::Stderr : RecordKind::Stdout;
    return write_for_host(table, kind, format, arguments, count, true) ? printed_length(format, arguments, count) : -1;
  }

  // The first word of a call tells whether the message begins or ends, and how many words follow. One `assert` has
  // about ten calls, so this is kept out of line.
  __device__ __attribute__((noinline)) void take(const GLOBAL Table* table, u64* call) {
    if (call[0] & 1) length = 0;
    for (u32 i = 0; i < (call[0] >> 5 & 7); i++, length++)
      if (length < MESSAGE_WORDS) message[length] = call[1 + i];
    call[0] = call[0] & 2 ? print(table) : call[0] & ~1ul;
  }
};

static_assert(sizeof(Hostcall) <= 6400, "HOSTCALL_BYTES in the translator");

}  // namespace

// `address` is what the machine code knows the memory by.
EXPORT void __hipze_amd_hostcall_start(void* memory, u64 address) {
  Hostcall& it = *(Hostcall*)memory;
  it.headers = address + __builtin_offsetof(Hostcall, next);
  it.payloads = address + __builtin_offsetof(Hostcall, payload);
  it.doorbell = address + __builtin_offsetof(Hostcall, signal);
  // A packet's name is its index under the mask with a count above it, and never 0.
  it.index_mask = 1, it.free_stack = 2;
  it.ready_stack = it.next = it.is_pending = it.length = 0;
  for (u64& word : it.signal) word = 0;
}

// All 32 lanes call this together. Only the first lane of a call has filled the header.
EXPORT void __hipze_amd_hostcall_serve(void* memory) {
  Hostcall& it = *(Hostcall*)memory;
  const u32 pending = __hipze_ballot(it.is_pending & 1);
  if (!pending) return;
  const u32 first = __builtin_ctz(pending), lanes = __hipze_shuffle(it.lanes, first);
  if (__hipze_shuffle(it.service, first) != Hostcall::PRINTF_SERVICE) __hipze_fault(Fault::UnknownHostcall);
  it.is_pending = it.ready_stack = 0;
  if (lanes >> __hipze_lane() & 1) it.take(__hipze_record_table(), it.payload[__hipze_lane()]);
}

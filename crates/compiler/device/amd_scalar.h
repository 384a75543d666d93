// AMD's built-ins that concern one thread: bit operations, dot products, fences, clocks and scheduling hints.
#pragma once

EXPORT u32 __builtin_amdgcn_alignbit(u32 high, u32 low, u32 bits) { return __builtin_elementwise_fshr(high, low, bits); }
EXPORT u32 __builtin_amdgcn_alignbyte(u32 high, u32 low, u32 bytes) {
  return __builtin_elementwise_fshr(high, low, bytes * 8);
}

// Selectors 0 to 7 take a byte, 8 to 11 spread the sign of a 16-bit part, 12 gives 0, and all others 0xff.
EXPORT u32 __builtin_amdgcn_perm(u32 high, u32 low, u32 selectors) {
  const u64 both = u64(high) << 32 | low;
  u32 result = 0;
#pragma unroll
  for (u32 shift = 0; shift < 32; shift += 8) {
    const u32 s = selectors >> shift & 0xff;
    const u8 byte = s < 8 ? both >> s * 8 : s < 12 ? -(both >> ((s - 8) * 16 + 15) & 1) : s == 12 ? 0 : 0xff;
    result |= u32(byte) << shift;
  }
  return result;
}

EXPORT u32 __builtin_amdgcn_ubfe(u32 value, u32 offset, u32 width) {
  return value >> offset % 32 & ((1u << width % 32) - 1);
}
EXPORT u32 __builtin_amdgcn_sbfe(u32 value, u32 offset, u32 width) {
  const u32 spare = 32 - width % 32;
  return spare == 32 ? 0 : int(u32(int(value) >> offset % 32) << spare) >> spare;
}

EXPORT u8 __ockl_clz_u8(u8 x) { return __builtin_clzg(x, 8); }
EXPORT unsigned short __ockl_clz_u16(unsigned short x) { return __builtin_clzg(x, 16); }
EXPORT u32 __ockl_clz_u32(u32 x) { return __builtin_clzg(x, 32); }
EXPORT u64 __ockl_clz_u64(u64 x) { return __builtin_clzg(x, 64); }
EXPORT int __ockl_mul24_i32(int a, int b) { return u32(int(u32(a) << 8) >> 8) * u32(int(u32(b) << 8) >> 8); }
EXPORT u32 __ockl_mul24_u32(u32 a, u32 b) { return (a & 0xffffff) * (b & 0xffffff); }
EXPORT int __ockl_mul_hi_i32(int a, int b) { return long(a) * b >> 32; }
EXPORT u32 __ockl_mul_hi_u32(u32 a, u32 b) { return u64(a) * b >> 32; }
EXPORT u32 __ockl_sadd_u32(u32 a, u32 b, u32 sum) { return sum + (a > b ? a - b : b - a); }

// See `byte_dot.rs`.
extern "C" HIPZE_PURE u32 __hipze_ze_byte_dot_ss(u32, u32, u32), __hipze_ze_byte_dot_su(u32, u32, u32), __hipze_ze_byte_dot_uu(u32, u32, u32);

namespace {

// The dot product of two words that hold fields of `bits` bits, by default signed if `Word` is.
template <u32 bits, class Word>
HIPZE_DEVICE Word packed_dot(Word a, Word b, Word sum, bool saturate, bool a_is_signed = Word(-1) < 0, bool b_is_signed = Word(-1) < 0) {
  if (bits == 8) {
    const u32 start = saturate ? 0 : sum;
    const Word dot = a_is_signed && b_is_signed ? __hipze_ze_byte_dot_ss(a, b, start)
                     : a_is_signed              ? __hipze_ze_byte_dot_su(a, b, start)
                     : b_is_signed              ? __hipze_ze_byte_dot_su(b, a, start)
                                                : __hipze_ze_byte_dot_uu(a, b, start);
    return saturate ? __builtin_elementwise_add_sat(dot, sum) : dot;
  }
  const auto top = [](u32 word, bool is_signed) { return is_signed ? int(word) >> (32 - bits) : int(word >> (32 - bits)); };
  Word dot = 0;
#pragma unroll
  for (u32 up = 0; up < 32; up += bits) dot += top(u32(a) << up, a_is_signed) * top(u32(b) << up, b_is_signed);
  return saturate ? __builtin_elementwise_add_sat(dot, sum) : Word(u32(dot) + u32(sum));
}

HIPZE_DEVICE int scope_named(const char* name) {
  if (name[0] == 'a') return __MEMORY_SCOPE_DEVICE;
  if (name[0] == 'w') return name[1] == 'o' ? __MEMORY_SCOPE_WRKGRP : __MEMORY_SCOPE_WVFRNT;
  return name[0] == 's' ? __MEMORY_SCOPE_SINGLE : __MEMORY_SCOPE_SYSTEM;
}

}  // namespace

EXPORT int __builtin_amdgcn_sdot4(int a, int b, int sum, bool saturate) { return packed_dot<8>(a, b, sum, saturate); }
EXPORT u32 __builtin_amdgcn_udot4(u32 a, u32 b, u32 sum, bool saturate) { return packed_dot<8>(a, b, sum, saturate); }
EXPORT int __ockl_sdot4(int a, int b, int sum, bool saturate) { return packed_dot<8>(a, b, sum, saturate); }
EXPORT u32 __ockl_udot4(u32 a, u32 b, u32 sum, bool saturate) { return packed_dot<8>(a, b, sum, saturate); }
EXPORT int __ockl_sdot8(int a, int b, int sum, bool saturate) { return packed_dot<4>(a, b, sum, saturate); }
EXPORT u32 __ockl_udot8(u32 a, u32 b, u32 sum, bool saturate) { return packed_dot<4>(a, b, sum, saturate); }

// Inlining leaves one of the many cases that a variable order and scope expand to.
#define EXPORT_INLINE EXPORT __attribute__((always_inline))

EXPORT_INLINE void __builtin_amdgcn_fence(int order, const char* scope, ...) {
  __scoped_atomic_thread_fence(order, scope_named(scope));
}
EXPORT_INLINE u32 __builtin_amdgcn_atomic_inc32(volatile u32* cell, u32 limit, int order, const char* scope) {
  return __scoped_atomic_fetch_uinc((u32*)cell, limit, order, scope_named(scope));
}
EXPORT_INLINE u32 __builtin_amdgcn_atomic_dec32(volatile u32* cell, u32 limit, int order, const char* scope) {
  return __scoped_atomic_fetch_udec((u32*)cell, limit, order, scope_named(scope));
}
EXPORT void __ockl_atomic_add_noret_f32(float* cell, float value) {
  __hip_atomic_fetch_add(cell, value, DEVICE_RELAXED);
}

EXPORT void __builtin_amdgcn_s_barrier() { __hipze_barrier(); }
EXPORT void __builtin_amdgcn_s_waitcnt(int) { __scoped_atomic_thread_fence(__ATOMIC_ACQ_REL, __MEMORY_SCOPE_WRKGRP); }

// Hints that have no counterpart. A sleep is a fence, by which `passes/waiting.rs` knows a loop that waits.
EXPORT void __builtin_amdgcn_s_sleep(int) { __scoped_atomic_thread_fence(__ATOMIC_ACQ_REL, __MEMORY_SCOPE_SINGLE); }
EXPORT void __builtin_amdgcn_s_setprio(short) {}
EXPORT void __builtin_amdgcn_s_prefetch_data(const void*, u32) {}
EXPORT void __builtin_amdgcn_sched_barrier(int) {}

// Programs turn cycles into time with `clockRate`, so they are made from the time and that rate.
EXPORT u64 __builtin_amdgcn_s_memtime() {
  const u64 now = __hipze_clock(), khz = __hipze_segment()->clock_khz;
  return khz ? now / 1000000 * khz + now % 1000000 * khz / 1000000 : now;
}
EXPORT u64 __builtin_amdgcn_s_memrealtime() { return __hipze_clock(); }
EXPORT u64 __ockl_cyclectr_u64() { return __builtin_amdgcn_s_memtime(); }
EXPORT u64 __ockl_steadyctr_u64() { return __hipze_clock(); }

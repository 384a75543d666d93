// Integer intrinsics.
#pragma once

#include <hip/detail/device/ockl.h>
#include <hip/hip_vector_types.h>

HIPZE_DEVICE unsigned __popc(unsigned x) { return unsigned(__builtin_popcount(x)); }
HIPZE_DEVICE unsigned __popcll(unsigned long long x) { return unsigned(__builtin_popcountll(x)); }
HIPZE_DEVICE int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }
HIPZE_DEVICE int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
HIPZE_DEVICE unsigned __ffs(unsigned x) { return unsigned(__builtin_ctzg(x, -1) + 1); }
HIPZE_DEVICE unsigned __ffs(int x) { return __ffs(unsigned(x)); }
HIPZE_DEVICE unsigned __ffsll(unsigned long long x) { return unsigned(__builtin_ctzg(x, -1) + 1); }
HIPZE_DEVICE unsigned __ffsll(long long x) { return __ffsll((unsigned long long)x); }
HIPZE_DEVICE unsigned __lastbit_u32_u64(unsigned long x) { return unsigned(__builtin_ctzg(x, -1)); }
HIPZE_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
HIPZE_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

// The position of the `offset`-th set bit from `base` on, downwards if `offset` is negative, or -1.
HIPZE_DEVICE int __fns64(unsigned long mask, unsigned base, int offset) {
  if (offset == 0) return base < 64 && (mask >> base & 1) ? int(base) : -1;
  const int step = offset < 0 ? -1 : 1;
  for (int bit = int(base); bit >= 0 && bit < 64; bit += step)
    if ((mask >> bit & 1) && (offset -= step) == 0) return bit;
  return -1;
}
HIPZE_DEVICE int __fns32(unsigned long mask, unsigned base, int offset) { return __fns64(unsigned(mask), base, offset); }
HIPZE_DEVICE int __fns(unsigned mask, unsigned base, int offset) { return __fns64(mask, base, offset); }

// A field that reaches past the top is taken as AMD takes it.
HIPZE_DEVICE unsigned __bitextract_u32(unsigned x, unsigned offset, unsigned width) {
  return width % 32 ? x << (0 - offset - width) % 32 >> (0 - width) % 32 : 0;
}
HIPZE_DEVICE unsigned long __bitextract_u64(unsigned long x, unsigned offset, unsigned width) {
  return width % 64 ? x << (0 - offset - width) % 64 >> (0 - width) % 64 : 0;
}
HIPZE_DEVICE unsigned __bitinsert_u32(unsigned x, unsigned field, unsigned offset, unsigned width) {
  const unsigned mask = ((1u << (width & 31)) - 1) << (offset & 31);
  return (x & ~mask) | (field << (offset & 31) & mask);
}
HIPZE_DEVICE unsigned long __bitinsert_u64(unsigned long x, unsigned long field, unsigned offset, unsigned width) {
  const unsigned long mask = ((1ul << (width & 63)) - 1) << (offset & 63);
  return (x & ~mask) | (field << (offset & 63) & mask);
}

HIPZE_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshl(high, low, shift);
}
HIPZE_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshr(high, low, shift);
}
HIPZE_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift >= 32 ? low : __funnelshift_l(low, high, shift);
}
HIPZE_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift >= 32 ? high : __funnelshift_r(low, high, shift);
}
HIPZE_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const unsigned long bytes = (unsigned long)high << 32 | low;
  unsigned result = 0;
#pragma unroll
  for (unsigned i = 0; i < 4; i++) result |= unsigned(bytes >> (selectors >> 4 * i & 7) * 8 & 0xff) << 8 * i;
  return result;
}

HIPZE_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
HIPZE_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
HIPZE_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
HIPZE_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }
HIPZE_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned sum) { return __ockl_sadd_u32(x, y, sum); }
HIPZE_DEVICE unsigned __sad(int x, int y, unsigned sum) {
  return __usad(unsigned(x) ^ 0x80000000u, unsigned(y) ^ 0x80000000u, sum);
}
HIPZE_DEVICE int __mul24(int x, int y) { return __ockl_mul24_i32(x, y); }
HIPZE_DEVICE int __umul24(unsigned x, unsigned y) { return int(__ockl_mul24_u32(x, y)); }
HIPZE_DEVICE int __mulhi(int x, int y) { return __ockl_mul_hi_i32(x, y); }
HIPZE_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return __ockl_mul_hi_u32(x, y); }
HIPZE_DEVICE long long __mul64hi(long long x, long long y) { return (long long)((_BitInt(128))x * y >> 64); }
HIPZE_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return (unsigned long long)((unsigned _BitInt(128))x * y >> 64);
}

// Each byte wraps by itself.
HIPZE_DEVICE char4 __hip_hc_add8pk(char4 a, char4 b) { return a + b; }
HIPZE_DEVICE char4 __hip_hc_sub8pk(char4 a, char4 b) { return a - b; }
HIPZE_DEVICE char4 __hip_hc_mul8pk(char4 a, char4 b) { return a * b; }

// Dot products of packed integers, added to `sum`.
HIPZE_DEVICE int amd_mixed_dot(short2 a, short2 b, int sum, bool saturate) {
  const long total = long(a.x * b.x) + a.y * b.y + sum;
  return !saturate || total == int(total) ? int(total) : total < 0 ? -__INT_MAX__ - 1 : __INT_MAX__;
}
HIPZE_DEVICE unsigned amd_mixed_dot(ushort2 a, ushort2 b, unsigned sum, bool saturate) {
  const unsigned long total = (unsigned long)a.x * b.x + (unsigned long)a.y * b.y + sum;
  return saturate && total >> 32 ? ~0u : unsigned(total);
}
HIPZE_DEVICE int amd_mixed_dot(char4 a, char4 b, int sum, bool saturate) {
  return __ockl_sdot4(__builtin_bit_cast(int, a), __builtin_bit_cast(int, b), sum, saturate);
}
HIPZE_DEVICE unsigned amd_mixed_dot(uchar4 a, uchar4 b, unsigned sum, bool saturate) {
  return __ockl_udot4(__builtin_bit_cast(unsigned, a), __builtin_bit_cast(unsigned, b), sum, saturate);
}
HIPZE_DEVICE int amd_mixed_dot(int a, int b, int sum, bool saturate) { return __ockl_sdot8(a, b, sum, saturate); }
HIPZE_DEVICE unsigned amd_mixed_dot(unsigned a, unsigned b, unsigned sum, bool saturate) {
  return __ockl_udot8(a, b, sum, saturate);
}

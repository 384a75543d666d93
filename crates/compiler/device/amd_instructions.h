// What AMD's instructions compute in one lane, for the translator of machine code.
//
// Each has a row in `src/front/amd/table` with its name and its types. A parameter past the instruction's sources is an
// implicit operand. NAME_clamp is an integer instruction with the clamp modifier.
#pragma once

using u16 = unsigned short;
using i16 = short;
using i64 = long;
using f16 = _Float16;

#define AMD(Result, name, parameters, value) \
  EXPORT_INLINE Result __hipze_amd_##name parameters { return value; }
#define AMD1(T, name, value) AMD(T, name, (T a), value)
#define AMD2(T, name, value) AMD(T, name, (T a, T b), value)
#define AMD3(T, name, value) AMD(T, name, (T a, T b, T c), value)

extern "C" {
HIPZE_PURE float __hipze_cl_exp2_f32(float), __hipze_cl_log2_f32(float), __hipze_cl_rsqrt_f32(float);
HIPZE_PURE double __hipze_cl_rsqrt_f64(double);
}

namespace amd {

template <class T> HIPZE_DEVICE T min(T a, T b) { return __builtin_elementwise_min(a, b); }
template <class T> HIPZE_DEVICE T max(T a, T b) { return __builtin_elementwise_max(a, b); }
template <class T> HIPZE_DEVICE T minimum(T a, T b) { return a != a || b != b ? a + b : min(a, b); }
template <class T> HIPZE_DEVICE T maximum(T a, T b) { return a != a || b != b ? a + b : max(a, b); }
template <class T> HIPZE_DEVICE T median(T a, T b, T c) { return max(min(a, b), min(max(a, b), c)); }
template <class T> HIPZE_DEVICE T distance(T a, T b) { return max(a, b) - min(a, b); }
HIPZE_DEVICE u32 u24(u32 a) { return a & 0xffffff; }
HIPZE_DEVICE i64 i24(u32 a) { return int(a << 8) >> 8; }
HIPZE_DEVICE f16 half(u32 a) { return __builtin_bit_cast(f16, u16(a)); }
HIPZE_DEVICE float bfloat(u32 a) { return __builtin_bit_cast(float, a << 16); }
HIPZE_DEVICE u32 pack(f16 a, f16 b) { return __builtin_bit_cast(u16, a) | u32(__builtin_bit_cast(u16, b)) << 16; }
template <class T> HIPZE_DEVICE u32 leading(T a) { return __builtin_clzg(a, -1); }
template <class T> HIPZE_DEVICE u32 trailing(T a) { return __builtin_ctzg(a, -1); }

HIPZE_DEVICE u32 byte_distances(u32 a, u32 b, bool skips_zeros) {
  u32 sum = 0;
#pragma unroll
  for (u32 shift = 0; shift < 32; shift += 8)
    if (!skips_zeros || u8(b >> shift)) sum += distance<u32>(u8(a >> shift), u8(b >> shift));
  return sum;
}

// As `packed_dot`, for fields of 16 bits, whose products can overflow before they are clamped.
template <class Word> HIPZE_DEVICE Word pair_dot(Word a, Word b, Word sum, bool saturate) {
  const i64 dot = i64(a >> 16) * (b >> 16) + i64(Word(u32(a) << 16) >> 16) * (Word(u32(b) << 16) >> 16) + sum;
  const i64 lowest = Word(-1) < 0 ? -0x80000000l : 0;
  return saturate ? median(dot, lowest, lowest + 0xffffffff) : dot;
}

HIPZE_DEVICE f16 toward_zero(float a) {
  const f16 nearest = a;
  return __builtin_fabsf(nearest) > __builtin_fabsf(a) ? half(__builtin_bit_cast(u16, nearest) - 1) : nearest;
}

// The scalar unit's bit field: the offset in the low half of `field`, and the width in the high half.
template <class T, class Unsigned> HIPZE_DEVICE T field(T a, u32 field) {
  const u32 bits = sizeof a * 8, width = min(field >> 16 & 127, bits);
  return width ? T(Unsigned(a >> field % bits) << (bits - width)) >> (bits - width) : 0;
}

template <class T> HIPZE_DEVICE T fract(T a, T below_one) {
  const T rest = a - __builtin_elementwise_floor(a);
  return rest >= 1 ? below_one : rest;
}

HIPZE_DEVICE float flushed(float a) { return __builtin_fabsf(a) < __FLT_MIN__ ? __builtin_copysignf(0, a) : a; }

// `number` gives the value of a word's low half.
template <class Number> HIPZE_DEVICE float float_dot(u32 a, u32 b, float sum, Number number) {
  return __builtin_fmaf(number(a >> 16), number(b >> 16), __builtin_fmaf(number(a), number(b), sum));
}

HIPZE_DEVICE float flushed_bfloat(u32 a) { return flushed(bfloat(a)); }

// One bit in the low place of each group of four, if the group has any.
HIPZE_DEVICE u64 occupied_quads(u64 a) { return (a | a >> 1 | a >> 2 | a >> 3) & 0x1111111111111111; }

HIPZE_DEVICE u64 quad_mask(u64 a) {
  u64 mask = 0;
#pragma unroll
  for (u32 quad = 0; quad < 16; quad++) mask |= (occupied_quads(a) >> 4 * quad & 1) << quad;
  return mask;
}

HIPZE_DEVICE u64 doubled_bits(u32 a) {
  u64 doubled = 0;
#pragma unroll
  for (u32 bit = 0; bit < 32; bit++) doubled |= u64(a >> bit & 1) * 3 << 2 * bit;
  return doubled;
}

template <class T> HIPZE_DEVICE bool is_plain(T a) { return a != 0 && __builtin_isfinite(a); }

template <class T> HIPZE_DEVICE bool has_class(T a, u32 classes) {
#define CLASS(bit) (classes >> bit & 1 && __builtin_isfpclass(a, 1 << bit))
  return CLASS(0) | CLASS(1) | CLASS(2) | CLASS(3) | CLASS(4) | CLASS(5) | CLASS(6) | CLASS(7) | CLASS(8) | CLASS(9);
#undef CLASS
}

// 53 bits of 2 / pi, from a place that the argument's exponent and `part` choose.
HIPZE_DEVICE double part_of_two_over_pi(double a, u32 part) {
  // The zeros at the end keep it in the module, which a short table would leave for the segment.
  static constexpr u64 BITS[33] = {
      0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
      0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
      0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000, 0};
  const int exponent = __builtin_bit_cast(u64, a) >> 52 & 0x7ff, shift = part % 32 * 53 + max(exponent - 1077, 0);
  const int word = min(shift / 64, 18);
  const u64 window = shift < 19 * 64 ? __builtin_elementwise_fshl(BITS[word], BITS[word + 1], u64(shift)) : 0;
  return __builtin_ldexp(double(window >> 11), (exponent >= 1968 ? 128 : 0) - 53 - shift);
}

// The scalar unit. The translator does the instructions that handle masks, carries and comparisons.
AMD2(u32, s_mul_i32, a * b)
AMD2(u32, s_mul_hi_u32, u64(a) * b >> 32)
AMD2(int, s_mul_hi_i32, i64(a) * b >> 32)
AMD2(u32, s_lshl_b32, a << b % 32)
AMD2(u32, s_lshr_b32, a >> b % 32)
AMD(int, s_ashr_i32, (int a, u32 b), a >> b % 32)
AMD(u64, s_lshl_b64, (u64 a, u32 b), a << b % 64)
AMD(u64, s_lshr_b64, (u64 a, u32 b), a >> b % 64)
AMD(i64, s_ashr_i64, (i64 a, u32 b), a >> b % 64)
AMD2(u32, s_bfm_b32, ((1u << a % 32) - 1) << b % 32)
AMD(u64, s_bfm_b64, (u32 a, u32 b), ((1ul << a % 64) - 1) << b % 64)
AMD2(u32, s_bfe_u32, (field<u32, u32>(a, b)))
AMD2(int, s_bfe_i32, (field<int, u32>(a, b)))
AMD(u64, s_bfe_u64, (u64 a, u32 b), (field<u64, u64>(a, b)))
AMD(i64, s_bfe_i64, (i64 a, u32 b), (field<i64, u64>(a, b)))
AMD1(u32, s_abs_i32, int(a) < 0 ? -a : a)
AMD2(u32, s_absdiff_i32, int(a - b) < 0 ? b - a : a - b)
AMD1(u32, s_brev_b32, __builtin_bitreverse32(a))
AMD1(u64, s_brev_b64, __builtin_bitreverse64(a))
AMD1(u32, s_bcnt1_i32_b32, __builtin_popcount(a))
AMD1(u32, s_bcnt0_i32_b32, __builtin_popcount(~a))
AMD(u32, s_bcnt1_i32_b64, (u64 a), __builtin_popcountl(a))
AMD(u32, s_bcnt0_i32_b64, (u64 a), __builtin_popcountl(~a))
AMD1(u32, s_ctz_i32_b32, trailing(a))
AMD(u32, s_ctz_i32_b64, (u64 a), trailing(a))
AMD1(u32, s_clz_i32_u32, leading(a))
AMD(u32, s_clz_i32_u64, (u64 a), leading(a))
AMD1(int, s_cls_i32, leading(u32(a ^ a >> 31)))
AMD(int, s_cls_i32_i64, (i64 a), leading(u64(a ^ a >> 63)))
AMD1(u32, s_ff0_i32_b32, trailing(~a))
AMD(u32, s_ff0_i32_b64, (u64 a), trailing(~a))
AMD1(u32, s_wqm_b32, occupied_quads(a) * 15)
AMD1(u64, s_wqm_b64, occupied_quads(a) * 15)
AMD1(u32, s_quadmask_b32, quad_mask(a))
AMD1(u64, s_quadmask_b64, quad_mask(a))
AMD(u64, s_bitreplicate_b64_b32, (u32 a), doubled_bits(a))
AMD1(int, s_sext_i32_i8, (signed char)a)
AMD2(u64, s_add_nc_u64, a + b)
AMD2(u64, s_sub_nc_u64, a - b)
AMD2(u64, s_mul_u64, a * b)
AMD2(u32, s_bitset0_b32, b & ~(1u << a % 32))
AMD2(u32, s_bitset1_b32, b | 1u << a % 32)
AMD(u64, s_bitset0_b64, (u32 a, u64 b), b & ~(1ul << a % 64))
AMD(u64, s_bitset1_b64, (u32 a, u64 b), b | 1ul << a % 64)
AMD2(u32, s_pack_ll_b32_b16, u16(a) | b << 16)
AMD2(u32, s_pack_lh_b32_b16, u16(a) | (b & 0xffff0000))
AMD2(u32, s_pack_hl_b32_b16, a >> 16 | b << 16)
AMD2(u32, s_pack_hh_b32_b16, a >> 16 | (b & 0xffff0000))

// Bits.
#define AMD_BITS(T, bits, Signed)                                        \
  AMD1(T, v_mov_b##bits, a)                                              \
  AMD1(T, v_not_b##bits, ~a)                                             \
  AMD2(T, v_and_b##bits, a & b)                                          \
  AMD2(T, v_or_b##bits, a | b)                                           \
  AMD2(T, v_xor_b##bits, a ^ b)                                          \
  AMD2(T, v_lshlrev_b##bits, u32(b) << a % bits)                         \
  AMD2(T, v_lshrrev_b##bits, b >> a % bits)                              \
  AMD2(T, v_ashrrev_i##bits, Signed(b) >> a % bits)
AMD_BITS(u16, 16, i16)
AMD_BITS(u32, 32, int)
AMD(u64, v_lshlrev_b64, (u32 a, u64 b), b << a % 64)
AMD(u64, v_lshrrev_b64, (u32 a, u64 b), b >> a % 64)
AMD(i64, v_ashrrev_i64, (u32 a, i64 b), b >> a % 64)
AMD2(u32, v_xnor_b32, ~(a ^ b))
AMD3(u32, v_or3_b32, a | b | c)
AMD3(u32, v_xor3_b32, a ^ b ^ c)
AMD3(u32, v_and_or_b32, (a & b) | c)
AMD3(u32, v_lshl_or_b32, a << b % 32 | c)
AMD3(u32, v_bfi_b32, (a & b) | (~a & c))
AMD2(u32, v_bfm_b32, ((1u << a % 32) - 1) << b % 32)
AMD3(u32, v_bfe_u32, __builtin_amdgcn_ubfe(a, b, c))
AMD3(u32, v_bfe_i32, __builtin_amdgcn_sbfe(a, b, c))
AMD3(u32, v_alignbit_b32, __builtin_amdgcn_alignbit(a, b, c))
AMD3(u32, v_alignbyte_b32, __builtin_amdgcn_alignbyte(a, b, c))
AMD3(u32, v_perm_b32, __builtin_amdgcn_perm(a, b, c))
AMD1(u32, v_bfrev_b32, __builtin_bitreverse32(a))
AMD2(u32, v_bcnt_u32_b32, __builtin_popcount(a) + b)
AMD1(u32, v_clz_i32_u32, leading(a))
AMD1(u32, v_ctz_i32_b32, trailing(a))
AMD1(int, v_cls_i32, leading(u32(a ^ a >> 31)))
AMD2(u32, v_mbcnt_lo_u32_b32, __builtin_amdgcn_mbcnt_lo(a, b))
AMD2(u32, v_mbcnt_hi_u32_b32, __builtin_amdgcn_mbcnt_hi(a, b))
AMD1(u64, v_mov_b64, a)

// Integers.
#define AMD_ORDER(T, type)                         \
  AMD2(T, v_min_##type, min(a, b))                 \
  AMD2(T, v_max_##type, max(a, b))                 \
  AMD3(T, v_min3_##type, min(min(a, b), c))        \
  AMD3(T, v_max3_##type, max(max(a, b), c))        \
  AMD3(T, v_minmax_##type, max(min(a, b), c))      \
  AMD3(T, v_maxmin_##type, min(max(a, b), c))
#define AMD_INTEGER(T, type)                                                                  \
  AMD_ORDER(T, type)                                                                          \
  AMD3(T, v_med3_##type, median(a, b, c))                                                     \
  AMD2(T, v_add_nc_##type, u32(a) + u32(b))                                                   \
  AMD2(T, v_sub_nc_##type, u32(a) - u32(b))                                                   \
  AMD2(T, v_add_nc_##type##_clamp, __builtin_elementwise_add_sat(a, b))                       \
  AMD2(T, v_sub_nc_##type##_clamp, __builtin_elementwise_sub_sat(a, b))
AMD_INTEGER(u16, u16)
AMD_INTEGER(i16, i16)
AMD_INTEGER(u32, u32)
AMD_INTEGER(int, i32)
AMD2(u32, v_subrev_nc_u32, b - a)
AMD2(u32, v_subrev_nc_u32_clamp, __builtin_elementwise_sub_sat(b, a))
AMD2(u16, v_subrev_u16, b - a)
AMD2(u16, v_subrev_u16_clamp, __builtin_elementwise_sub_sat(b, a))
AMD(u64, v_lshl_add_u64, (u64 a, u32 b, u64 c), (a << b % 8) + c)
AMD3(u32, v_add3_u32, a + b + c)
AMD3(u32, v_xad_u32, (a ^ b) + c)
AMD3(u32, v_lshl_add_u32, (a << b % 32) + c)
AMD3(u32, v_add_lshl_u32, (a + b) << c % 32)
AMD3(u32, v_sad_u32, distance(a, b) + c)
AMD3(u32, v_sad_u8, byte_distances(a, b, false) + c)
AMD3(u32, v_sad_hi_u8, (byte_distances(a, b, false) << 16) + c)
AMD3(u32, v_msad_u8, byte_distances(a, b, true) + c)
AMD3(u32, v_lerp_u8, (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & c & 0x01010101))
AMD3(u32, v_sad_u16, distance<u32>(u16(a), u16(b)) + distance(a >> 16, b >> 16) + c)
AMD(u16, v_sat_pk_u8_i16, (u32 a), median<int>(i16(a), 0, 255) | median<int>(i16(a >> 16), 0, 255) << 8)
AMD2(u16, v_mul_lo_u16, u32(a) * b)
AMD3(u16, v_mad_u16, u32(a) * b + c)
AMD3(u16, v_mad_i16, u32(a) * b + c)
AMD(u32, v_mad_u32_u16, (u16 a, u16 b, u32 c), u32(a) * b + c)
AMD(u32, v_mad_i32_i16, (i16 a, i16 b, u32 c), a * b + c)
AMD2(u32, v_mul_lo_u32, a * b)
AMD2(u32, v_mul_hi_u32, u64(a) * b >> 32)
AMD2(int, v_mul_hi_i32, i64(a) * b >> 32)
AMD2(u32, v_mul_u32_u24, u24(a) * u24(b))
AMD2(u32, v_mul_i32_i24, i24(a) * i24(b))
AMD2(u32, v_mul_hi_u32_u24, u64(u24(a)) * u24(b) >> 32)
AMD2(u32, v_mul_hi_i32_i24, i24(a) * i24(b) >> 32)
AMD3(u32, v_mad_u32_u24, u24(a) * u24(b) + c)
AMD3(u32, v_mad_i32_i24, i24(a) * i24(b) + c)
AMD(u64, v_mad_u64_u32, (u32 a, u32 b, u64 c), u64(a) * b + c)
AMD(u64, v_mad_i64_i32, (int a, int b, u64 c), i64(a) * b + c)
#define AMD_DOT(T, name, function)            \
  AMD3(T, name, function(a, b, c, false))     \
  AMD3(T, name##_clamp, function(a, b, c, true))
AMD_DOT(int, v_dot2_i32_i16, pair_dot)
AMD_DOT(u32, v_dot2_u32_u16, pair_dot)
AMD_DOT(int, v_dot4_i32_i8, packed_dot<8>)
AMD_DOT(u32, v_dot4_u32_u8, packed_dot<8>)
AMD_DOT(int, v_dot8_i32_i4, packed_dot<4>)
AMD_DOT(u32, v_dot8_u32_u4, packed_dot<4>)
// The last three are modifiers.
#define AMD_MIXED_DOT(name, bits)                                                         \
  AMD(int, name, (int a, int b, int c, bool a_is_signed, bool b_is_signed, bool saturate), \
      packed_dot<bits>(a, b, c, saturate, a_is_signed, b_is_signed))
AMD_MIXED_DOT(v_dot4_i32_iu8, 8)
AMD_MIXED_DOT(v_dot8_i32_iu4, 4)

// Floating point. docs/amd-binaries.md tells how those that the hardware approximates differ here.
#define AMD_FLOAT(T, type, Int, int_type, Wide, frexp, below_one)                                 \
  AMD_ORDER(T, type)                                                                              \
  AMD3(T, v_med3_##type, a != a || b != b || c != c ? min(min(a, b), c) : median(a, b, c))        \
  AMD2(T, v_minimum_##type, minimum(a, b))                                                        \
  AMD2(T, v_maximum_##type, maximum(a, b))                                                        \
  AMD3(T, v_minimum3_##type, minimum(minimum(a, b), c))                                           \
  AMD3(T, v_maximum3_##type, maximum(maximum(a, b), c))                                           \
  AMD3(T, v_minimummaximum_##type, maximum(minimum(a, b), c))                                     \
  AMD3(T, v_maximumminimum_##type, minimum(maximum(a, b), c))                                     \
  AMD2(T, v_add_##type, a + b)                                                                    \
  AMD2(T, v_sub_##type, a - b)                                                                    \
  AMD2(T, v_subrev_##type, b - a)                                                                 \
  AMD2(T, v_mul_##type, a * b)                                                                    \
  AMD3(T, v_fma_##type, __builtin_elementwise_fma(a, b, c))                                       \
  AMD1(T, v_floor_##type, __builtin_elementwise_floor(a))                                         \
  AMD1(T, v_ceil_##type, __builtin_elementwise_ceil(a))                                           \
  AMD1(T, v_trunc_##type, __builtin_elementwise_trunc(a))                                         \
  AMD1(T, v_rndne_##type, __builtin_elementwise_roundeven(a))                                     \
  AMD1(T, v_fract_##type, fract<T>(a, below_one))                                                 \
  AMD(T, v_ldexp_##type, (T a, Int b), __builtin_elementwise_ldexp(Wide(a), int(b)))              \
  AMD(bool, v_cmp_class_##type, (T a, u32 b), has_class(a, b))                                    \
  EXPORT_INLINE T __hipze_amd_v_frexp_mant_##type(T a) {                                          \
    int exponent;                                                                                 \
    return is_plain(a) ? T(frexp(a, &exponent)) : a;                                              \
  }                                                                                               \
  EXPORT_INLINE Int __hipze_amd_v_frexp_exp_##int_type##_##type(T a) {                            \
    int exponent;                                                                                 \
    return frexp(a, &exponent), is_plain(a) ? exponent : 0;                                       \
  }
AMD_FLOAT(f16, f16, i16, i16, float, __builtin_frexpf, 1 - 0x1p-11)
AMD_FLOAT(float, f32, int, i32, float, __builtin_frexpf, 1 - 0x1p-24)
AMD_FLOAT(double, f64, int, i32, double, __builtin_frexp, 1 - 0x1p-53)
// The first five flush subnormal `float`s in any mode. No half is one.
#define AMD_TRANSCENDENTAL(T, type)                                \
  AMD1(T, v_rcp_##type, flushed(1 / flushed(a)))                   \
  AMD1(T, v_sqrt_##type, __builtin_elementwise_sqrt(flushed(a)))   \
  AMD1(T, v_rsq_##type, __hipze_cl_rsqrt_f32(flushed(a)))          \
  AMD1(T, v_exp_##type, flushed(__hipze_cl_exp2_f32(a)))           \
  AMD1(T, v_log_##type, __hipze_cl_log2_f32(flushed(a)))           \
  AMD1(T, v_sin_##type, __builtin_amdgcn_sinf(a))                  \
  AMD1(T, v_cos_##type, __builtin_amdgcn_cosf(a))
AMD_TRANSCENDENTAL(f16, f16)
AMD_TRANSCENDENTAL(float, f32)
AMD1(double, v_rsq_f64, __hipze_cl_rsqrt_f64(a))
AMD1(double, v_rcp_f64, 1 / a)
AMD1(double, v_sqrt_f64, __builtin_elementwise_sqrt(a))
AMD1(float, v_rcp_iflag_f32, __hipze_amd_v_rcp_f32(a))
AMD(double, v_trig_preop_f64, (double a, u32 b), part_of_two_over_pi(a, b))
AMD3(float, v_mad_f32, flushed(flushed(flushed(a) * flushed(b)) + flushed(c)))
AMD2(float, v_mul_dx9_zero_f32, a == 0 || b == 0 ? 0 : a * b)
AMD(float, v_dot2_f32_f16, (u32 a, u32 b, float c), float_dot(a, b, c, half))
AMD(float, v_dot2_f32_bf16, (u32 a, u32 b, float c), float_dot(a, b, c, bfloat))
AMD(f16, v_dot2_f16_f16, (u32 a, u32 b, f16 c), float_dot(a, b, c, half))
AMD(u16, v_dot2_bf16_bf16, (u32 a, u32 b, u16 c),
    __builtin_bit_cast(u16, __bf16(flushed(float_dot(a, b, flushed_bfloat(c), flushed_bfloat)))))

// Conversions.
#define AMD_CONVERT(To, to, From, from) AMD(To, v_cvt_##to##_##from, (From a), a)
#define AMD_CONVERT_INTEGER(T, type)                                          \
  AMD_CONVERT(T, type, int, i32)                                              \
  AMD_CONVERT(T, type, u32, u32)                                              \
  AMD(int, v_cvt_i32_##type, (T a), __hipze_convert_rtz_s32_##type(a))        \
  AMD(u32, v_cvt_u32_##type, (T a), __hipze_convert_rtz_u32_##type(a))
AMD_CONVERT_INTEGER(float, f32)
AMD_CONVERT_INTEGER(double, f64)
AMD_CONVERT(float, f32, double, f64)
AMD_CONVERT(double, f64, float, f32)
AMD_CONVERT(float, f32, f16, f16)
AMD_CONVERT(f16, f16, float, f32)
AMD_CONVERT(f16, f16, i16, i16)
AMD_CONVERT(f16, f16, u16, u16)
AMD_CONVERT(int, i32, i16, i16)
AMD_CONVERT(u32, u32, u16, u16)
AMD(i16, v_cvt_i16_f16, (f16 a), median(__hipze_convert_rtz_s32_f32(a), -32768, 32767))
AMD(u16, v_cvt_u16_f16, (f16 a), min(__hipze_convert_rtz_u32_f32(a), 65535u))
AMD(int, v_cvt_floor_i32_f32, (float a), __hipze_convert_rtn_s32_f32(a))
AMD(int, v_cvt_nearest_i32_f32, (float a), __hipze_convert_rtn_s32_f32(a + 0.5f))
AMD(float, v_cvt_f32_ubyte0, (u32 a), u8(a))
AMD(float, v_cvt_f32_ubyte1, (u32 a), u8(a >> 8))
AMD(float, v_cvt_f32_ubyte2, (u32 a), u8(a >> 16))
AMD(float, v_cvt_f32_ubyte3, (u32 a), u8(a >> 24))
AMD(u32, v_pack_b32_f16, (f16 a, f16 b), pack(a, b))
AMD(u32, v_cvt_pk_rtz_f16_f32, (float a, float b), pack(toward_zero(a), toward_zero(b)))
AMD(u32, v_cvt_pk_u8_f32, (float a, u32 b, u32 c),
    (c & ~(255u << b % 4 * 8)) | min(__hipze_convert_rtz_u32_f32(__builtin_elementwise_roundeven(a)), 255u) << b % 4 * 8)
AMD2(u32, v_cvt_pk_u16_u32, min(a, 65535u) | min(b, 65535u) << 16)
AMD2(int, v_cvt_pk_i16_i32, u16(median(a, -32768, 32767)) | u32(median(b, -32768, 32767)) << 16)

// The narrow results of a matrix instruction.
AMD(u32, half_bits, (float a), __builtin_bit_cast(u16, f16(a)))
AMD(u32, bfloat_bits, (float a), __builtin_bit_cast(u16, __bf16(a)))

// Hardware registers. Of the wave's place, there are only the fields that AMD's `__smid` puts together.
AMD(u64, cycles, (), __builtin_amdgcn_s_memtime())
AMD(u32, hw_id, (), __smid() % 16 << 8 | __smid() / 16 % 8 << 13)
AMD(u32, xcc_id, (), __smid() / 64 % 16)
AMD(u32, hw_id1, (), __smid() % 16 << 10 | __smid() / 16 % 2 << 16 | __smid() / 32 % 8 << 18)

// One wave of each block comes here, and waits for so many others. The counter is `arrivals` of `AmdGridState`.
EXPORT_INLINE void __hipze_amd_grid_barrier(u32 others, bool is_active) {
  if (!__ockl_grid_is_valid()) __hipze_fault(Fault::GridSyncWithoutCooperativeLaunch);
  if (__hipze_lane() == __builtin_ctzg(ballot(is_active), 64)) {
    __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE);
    await_arrivals((GLOBAL u64*)__hipze_grid_state() + 4, others + 1ul);
    __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE);
  }
  __hipze_warp_barrier();
}

// The lanes that cross-lane instructions read, or -1; and the lane that sends to this one in `ds_permute`.
AMD1(int, dpp_source, dpp_source(__hipze_lane(), a))
AMD1(int, swizzle_source, swizzle_source(__hipze_lane(), a))
AMD(int, permute_source, (u32 target, u64 active), sender(target, active))

}  // namespace amd

// Floats of 8 bits, for storage: the Open Compute formats and AMD's FNUZ ones, which have no infinity and no -0.
// C gets the storage alone.
#pragma once
// AMD's include guard, which libraries test.
#define HIP_INCLUDE_HIP_HIP_FP8_H

#include <hip/detail/hide_macros.h>

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#define HIP_FP8_TYPE_OCP 1
#define HIP_FP8_TYPE_FNUZ 1

typedef enum __hip_fp8_interpretation_t {
  __HIP_E4M3,
  __HIP_E5M2,
  __HIP_E4M3_FNUZ,
  __HIP_E5M2_FNUZ
} __hip_fp8_interpretation_t;
typedef enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE } __hip_saturation_t;

typedef unsigned char __hip_fp8_storage_t;
typedef unsigned short __hip_fp8x2_storage_t;
typedef unsigned __hip_fp8x4_storage_t;

#ifdef __cplusplus
extern "C++" {
namespace __hipze {

struct Fp8Format {
  bool is_fnuz;
  int fraction_bits, bias;
  // The bits of the largest finite number. The next pattern is what an overflow gives.
  unsigned largest;

  HIPZE_INLINE Fp8Format(__hip_fp8_interpretation_t name)
      : is_fnuz(name >= __HIP_E4M3_FNUZ),
        fraction_bits(name == __HIP_E4M3 || name == __HIP_E4M3_FNUZ ? 3 : 2),
        bias((fraction_bits == 3 ? 7 : 15) + is_fnuz),
        largest(is_fnuz ? 0x7f : name == __HIP_E4M3 ? 0x7e : 0x7b) {}

  // Rounds to nearest even.
  HIPZE_INLINE unsigned narrow(float x, __hip_saturation_t saturation) const {
    const unsigned sign = bits_of(x) >> 24 & 0x80, magnitude = bits_of(x) & 0x7fffffff;
    if (magnitude > 0x7f800000) return is_fnuz ? 0x80 : sign | 0x7f;
    const int above_subnormal = int(magnitude >> 23) - 128 + bias;
    const int lost = above_subnormal >= 0 ? 0 : above_subnormal > -5 ? -above_subnormal : 5;
    const int shift = 23 - fraction_bits + lost;
    const unsigned digits = (magnitude & 0x7fffff) | 0x800000;
    unsigned bits = (digits + (1u << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift;
    if (above_subnormal > 0) bits += unsigned(above_subnormal) << fraction_bits;
    if (bits > largest) bits = largest + (saturation == __HIP_NOSAT);
    return is_fnuz && !bits ? 0 : sign | bits;
  }

  HIPZE_INLINE float widen(unsigned bits) const {
    const unsigned sign = (bits & 0x80) << 24, magnitude = bits & 0x7f, field = magnitude >> fraction_bits;
    if (is_fnuz && sign && !magnitude) return float_of(0x7fc00000);
    if (magnitude > largest) return float_of(sign | (magnitude == 0x7c ? 0x7f800000 : 0x7fc00000));
    const unsigned steps = field ? field - 1 : 0;
    const float unit = float_of(sign | (steps + unsigned(128 - bias - fraction_bits)) << 23);
    return float(magnitude - (steps << fraction_bits)) * unit;
  }
};

}  // namespace __hipze

// `value` and `pair` say what one and two of `From` are as floats.
#define HIPZE_TO_FP8(from, From, FromPair, value, pair)                                                          \
  HIPZE_INLINE __hip_fp8_storage_t __hip_cvt_##from##_to_fp8(From x, __hip_saturation_t saturation,              \
                                                             __hip_fp8_interpretation_t format) {                \
    return __hip_fp8_storage_t(__hipze::Fp8Format(format).narrow(value, saturation));                            \
  }                                                                                                              \
  HIPZE_INLINE __hip_fp8x2_storage_t __hip_cvt_##from##2_to_fp8x2(FromPair x, __hip_saturation_t saturation,     \
                                                                  __hip_fp8_interpretation_t format) {           \
    const __hipze::Fp8Format to(format);                                                                         \
    const float2 both = pair;                                                                                    \
    return __hip_fp8x2_storage_t(to.narrow(both.x, saturation) | to.narrow(both.y, saturation) << 8);            \
  }
HIPZE_TO_FP8(float, float, float2, x, x)
HIPZE_TO_FP8(double, double, double2, __hipze::sticky(x), float2(__hipze::sticky(x.x), __hipze::sticky(x.y)))
HIPZE_TO_FP8(halfraw, __half_raw, __half2_raw, __half2float(x), __half22float2(x))
HIPZE_TO_FP8(bfloat16raw, __hip_bfloat16_raw, __hip_bfloat162_raw, __bfloat162float(x), __bfloat1622float2(x))
#undef HIPZE_TO_FP8

HIPZE_INLINE __half_raw __hip_cvt_fp8_to_halfraw(__hip_fp8_storage_t x, __hip_fp8_interpretation_t format) {
  return __float2half(__hipze::Fp8Format(format).widen(x));
}
HIPZE_INLINE __half2_raw __hip_cvt_fp8x2_to_halfraw2(__hip_fp8x2_storage_t x, __hip_fp8_interpretation_t format) {
  return __floats2half2_rn(__hipze::Fp8Format(format).widen(x), __hipze::Fp8Format(format).widen(x >> 8u));
}

#define HIPZE_FP8_BASICS(Type, Storage, format, exponent_bits)                                                   \
  Storage __x;                                                                                                   \
  static constexpr __hip_saturation_t __default_saturation = __HIP_SATFINITE;                                    \
  static constexpr __hip_fp8_interpretation_t __default_interpret = format;                                      \
  static constexpr unsigned __we = exponent_bits, __wm = 7 - exponent_bits;                                      \
  Type() = default;                                                                                              \
  HIPZE_INLINE float __at(unsigned index) const { return __hipze::Fp8Format(format).widen(__x >> 8 * index); }

#define HIPZE_FP8_INTEGER(Integer) \
  HIPZE_INLINE operator Integer() const { return __hipze::to_integer<Integer>(__at(0), __hipze::Rounding::rz); }

#define HIPZE_FP8_TYPES(One, Two, Four, format, exponent_bits)                                                    \
  struct One {                                                                                                    \
    HIPZE_FP8_BASICS(One, __hip_fp8_storage_t, format, exponent_bits)                                             \
    template <HIPZE_IF_NUMBER(Number)>                                                                            \
    HIPZE_INLINE One(Number x) : __x(__hip_cvt_float_to_fp8(__hipze::to_float(x), __HIP_SATFINITE, format)) {}    \
    /* Enumerations and hip_bfloat16 convert through this. */                                                     \
    HIPZE_INLINE One(float x) : __x(__hip_cvt_float_to_fp8(x, __HIP_SATFINITE, format)) {}                        \
    HIPZE_INLINE One(__half x) : One(x.__value()) {}                                                              \
    HIPZE_INLINE One(__hip_bfloat16 x) : One(x.__value()) {}                                                      \
    HIPZE_INLINE operator __half() const { return __float2half(__at(0)); }                                        \
    HIPZE_INLINE operator __hip_bfloat16() const { return __float2bfloat16(__at(0)); }                            \
    HIPZE_INLINE operator float() const { return __at(0); }                                                       \
    HIPZE_INLINE operator double() const { return double(__at(0)); }                                              \
    HIPZE_INLINE operator bool() const { return __at(0) != 0; }                                                   \
    HIPZE_FP8_INTEGER(char) HIPZE_FP8_INTEGER(signed char) HIPZE_FP8_INTEGER(unsigned char)                       \
    HIPZE_FP8_INTEGER(short) HIPZE_FP8_INTEGER(unsigned short) HIPZE_FP8_INTEGER(int) HIPZE_FP8_INTEGER(unsigned) \
    HIPZE_FP8_INTEGER(long) HIPZE_FP8_INTEGER(unsigned long)                                                      \
    HIPZE_FP8_INTEGER(long long) HIPZE_FP8_INTEGER(unsigned long long)                                            \
  };                                                                                                              \
  struct Two {                                                                                                    \
    HIPZE_FP8_BASICS(Two, __hip_fp8x2_storage_t, format, exponent_bits)                                           \
    HIPZE_INLINE Two(float2 x) : __x(__hip_cvt_float2_to_fp8x2(x, __HIP_SATFINITE, format)) {}                    \
    HIPZE_INLINE Two(double2 x) : __x(__hip_cvt_double2_to_fp8x2(x, __HIP_SATFINITE, format)) {}                  \
    HIPZE_INLINE Two(__half2 x) : Two(__half22float2(x)) {}                                                       \
    HIPZE_INLINE Two(__hip_bfloat162 x) : Two(__bfloat1622float2(x)) {}                                           \
    HIPZE_INLINE operator __half2() const { return __floats2half2_rn(__at(0), __at(1)); }                         \
    HIPZE_INLINE operator float2() const { return float2(__at(0), __at(1)); }                                     \
  };                                                                                                              \
  struct Four {                                                                                                   \
    HIPZE_FP8_BASICS(Four, __hip_fp8x4_storage_t, format, exponent_bits)                                          \
    static HIPZE_INLINE unsigned __join(Two low, Two high) { return low.__x | unsigned(high.__x) << 16; }         \
    HIPZE_INLINE Four(float4 x) : __x(__join(float2(x.x, x.y), float2(x.z, x.w))) {}                              \
    HIPZE_INLINE Four(double4 x) : __x(__join(double2(x.x, x.y), double2(x.z, x.w))) {}                           \
    /* As on AMD, the first pair becomes the upper two elements. */                                               \
    HIPZE_INLINE Four(__half2 high, __half2 low) : __x(__join(low, high)) {}                                      \
    HIPZE_INLINE Four(__hip_bfloat162 high, __hip_bfloat162 low) : __x(__join(low, high)) {}                      \
    HIPZE_INLINE operator float4() const { return float4(__at(0), __at(1), __at(2), __at(3)); }                   \
  };
HIPZE_FP8_TYPES(__hip_fp8_e4m3, __hip_fp8x2_e4m3, __hip_fp8x4_e4m3, __HIP_E4M3, 4)
HIPZE_FP8_TYPES(__hip_fp8_e5m2, __hip_fp8x2_e5m2, __hip_fp8x4_e5m2, __HIP_E5M2, 5)
HIPZE_FP8_TYPES(__hip_fp8_e4m3_fnuz, __hip_fp8x2_e4m3_fnuz, __hip_fp8x4_e4m3_fnuz, __HIP_E4M3_FNUZ, 4)
HIPZE_FP8_TYPES(__hip_fp8_e5m2_fnuz, __hip_fp8x2_e5m2_fnuz, __hip_fp8x4_e5m2_fnuz, __HIP_E5M2_FNUZ, 5)
#undef HIPZE_FP8_TYPES
#undef HIPZE_FP8_INTEGER
#undef HIPZE_FP8_BASICS
}
#endif

#include <hip/detail/restore_macros.h>

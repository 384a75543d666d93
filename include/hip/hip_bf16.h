// bfloat16 with CUDA's interface: __hip_bfloat16 and __hip_bfloat162. C gets the storage alone.
#pragma once
// AMD's include guard, which libraries test.
#define HIP_INCLUDE_HIP_HIP_BF16_H

#include <hip/detail/hide_macros.h>

#include <hip/hip_common.h>

typedef struct __hip_bfloat16_raw {
  unsigned short x;
} __hip_bfloat16_raw;
typedef struct __attribute__((aligned(4))) __hip_bfloat162_raw {
  unsigned short x, y;
} __hip_bfloat162_raw;

#ifndef __cplusplus
typedef __hip_bfloat16_raw __hip_bfloat16;
typedef __hip_bfloat162_raw __hip_bfloat162;
#else
#include <hip/detail/small_float.h>

#define HIPRT_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define HIPRT_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define HIPRT_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define HIPRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define HIPRT_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define HIPRT_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define HIPRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)

extern "C++" {
HIPZE_OPERATOR_FUNCTIONS(__hip_bfloat16, , __hdiv, __h)
HIPZE_OPERATOR_FUNCTIONS(__hip_bfloat162, 2, __h2div, __hb)

struct __hip_bfloat16 {
  unsigned short __x;

  static HIPZE_INLINE float __widen(unsigned short bits) { return __hipze::float_of(unsigned(bits) << 16); }
  static HIPZE_INLINE unsigned short __narrow(float x) { return __hipze::nearest_bfloat(x); }

  HIPZE_SCALAR_BASICS(__hip_bfloat16, __hip_bfloat16_raw)
  HIPZE_SCALAR_CONVERSIONS(__hip_bfloat16)
  // Integers only. Other floats convert through `float`, so that `exp(x)` and the like take their overload for it.
  template <HIPZE_IF_NUMBER(Number), class = decltype(Number() % 1)> HIPZE_INLINE operator Number() const {
    return Number(__value());
  }
  // Not a template, so that built-in operators and overloads for float consider it.
  HIPZE_INLINE operator float() const { return __value(); }
  HIPZE_OPERATORS(__hip_bfloat16, __round(1), , __hdiv, __h)
};

struct alignas(4) __hip_bfloat162 {
  __hip_bfloat16 x, y;

  __hip_bfloat162() = default;
  HIPZE_INLINE constexpr __hip_bfloat162(const __hip_bfloat16& low, const __hip_bfloat16& high) : x(low), y(high) {}
  HIPZE_INLINE constexpr __hip_bfloat162(const __hip_bfloat162_raw& raw)
      : x(__hip_bfloat16_raw{raw.x}), y(__hip_bfloat16_raw{raw.y}) {}
  HIPZE_INLINE operator __hip_bfloat162_raw() const { return {x.__x, y.__x}; }
  HIPZE_INLINE operator float2() const { return float2(x.__value(), y.__value()); }
  HIPZE_OPERATORS(__hip_bfloat162, __hip_bfloat162(1, 1), 2, __h2div, __hb)
};

// As on AMD, this rounds to float first.
HIPZE_INLINE __hip_bfloat16 __hfma(__hip_bfloat16 a, __hip_bfloat16 b, __hip_bfloat16 c) {
  return __builtin_fmaf(a.__value(), b.__value(), c.__value());
}

HIPZE_FUNCTIONS(__hip_bfloat16, __hip_bfloat162, bfloat16, int, HIPZE_FALLBACK, HIPZE_INLINE)
HIPZE_DEVICE_FUNCTIONS(HIPZE_DEVICE_FALLBACK, HIPZE_DEVICE_FALLBACK, __hip_bfloat16, __bf16, HIPZE_ATOMIC_ADD)
HIPZE_DEVICE_FUNCTIONS(HIPZE_DEVICE_FALLBACK, HIPZE_DEVICE, __hip_bfloat162, unsigned, __hipze_atomic_add_v2bf16)
}
#endif

#include <hip/detail/restore_macros.h>

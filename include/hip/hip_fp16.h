// IEEE half precision: __half and __half2. C gets the storage alone.
#pragma once
// AMD's include guard, which libraries test.
#define HIP_INCLUDE_HIP_HIP_FP16_H

#include <hip/detail/hide_macros.h>

#include <hip/hip_common.h>

#ifdef __HIP__
typedef _Float16 _Float16_2 __attribute__((ext_vector_type(2)));
struct __half_raw {
  union {
    _Float16 data;
    unsigned short x;
  };
};
struct __half2_raw {
  union {
    struct {
      __half_raw x, y;
    };
    _Float16_2 data;
  };
};
#else
typedef struct __half_raw {
  unsigned short x;
} __half_raw;
typedef struct __attribute__((aligned(4))) __half2_raw {
  unsigned short x, y;
} __half2_raw;
#endif

#ifndef __cplusplus
typedef __half_raw __half;
typedef __half2_raw __half2;
#else
#include <hip/detail/small_float.h>

// hipRTC's source has hip_bf16.h without asking for it. This lets `hexp(1.0f)` and the like still mean __half.
#pragma push_macro("HIPZE_INLINE")
#ifdef __HIPCC_RTC__
#undef HIPZE_INLINE
#define HIPZE_INLINE __host__ __device__ inline __attribute__((always_inline, enable_if(true, "")))
#endif

extern "C++" {
HIPZE_OPERATOR_FUNCTIONS(__half, , __hdiv, __h)
HIPZE_OPERATOR_FUNCTIONS(__half2, 2, __h2div, __hb)

struct __half {
  unsigned short __x;

#ifdef __HIP_DEVICE_COMPILE__
  static HIPZE_INLINE float __widen(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
  static HIPZE_INLINE unsigned short __narrow(float x) { return __builtin_bit_cast(unsigned short, _Float16(x)); }
#else
  // Not every host compiler and its run-time library have _Float16.
  static HIPZE_INLINE float __widen(unsigned short bits) {
    const unsigned magnitude = bits & 0x7fffu, rebias = magnitude < 0x7c00 ? 112u << 23 : 224u << 23;
    const float x = magnitude < 0x400 ? float(magnitude) / (1 << 24) : __hipze::float_of((magnitude << 13) + rebias);
    return __hipze::float_of(__hipze::bits_of(x) | (bits & 0x8000u) << 16);
  }
  static HIPZE_INLINE unsigned short __narrow(float x) {
    const unsigned sign = __hipze::bits_of(x) >> 16 & 0x8000, magnitude = __hipze::bits_of(x) & 0x7fffffff;
    const int exponent = int(magnitude >> 23) - 127;
    if (exponent > 15) return (unsigned short)(sign | (magnitude > 0x7f800000 ? 0x7e00 : 0x7c00));
    if (exponent < -25) return (unsigned short)sign;
    const int shift = exponent < -14 ? -1 - exponent : 13;
    const unsigned digits = exponent < -14 ? (magnitude & 0x7fffff) | 0x800000 : magnitude - (112u << 23);
    return (unsigned short)(sign | (digits + (1u << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift);
  }
#endif

  HIPZE_SCALAR_BASICS(__half, __half_raw)
#ifndef __HIP_NO_HALF_CONVERSIONS__
  HIPZE_SCALAR_CONVERSIONS(__half)
  template <HIPZE_IF_NUMBER(Number)> HIPZE_INLINE operator Number() const { return Number(__value()); }
#endif
#ifndef __HIP_NO_HALF_OPERATORS__
  HIPZE_OPERATORS(__half, __round(1), , __hdiv, __h)
#endif
};

struct alignas(4) __half2 {
#ifdef __HIP__
  union {
    struct {
      __half x, y;
    };
    _Float16_2 data;
  };
#else
  __half x, y;
#endif

  __half2() = default;
  HIPZE_INLINE constexpr __half2(const __half& low, const __half& high) : x(low), y(high) {}
  HIPZE_INLINE __half2(const __half2_raw& raw) { __builtin_memcpy((void*)this, &raw, sizeof raw); }
  HIPZE_INLINE operator __half2_raw() const {
    __half2_raw raw;
    __builtin_memcpy(&raw, this, sizeof raw);
    return raw;
  }
#ifdef __HIP__
  HIPZE_INLINE __half2(_Float16_2 both) { __builtin_memcpy((void*)this, &both, sizeof both); }
  HIPZE_INLINE operator _Float16_2() const { return __builtin_bit_cast(_Float16_2, *this); }
#endif
#if !defined(__HIP_NO_HALF_OPERATORS__) && !defined(__HIP_NO_HALF2_OPERATORS__)
  HIPZE_OPERATORS(__half2, __half2(__half::__round(1), __half::__round(1)), 2, __h2div, __hb)
#endif
};

HIPZE_INLINE __half __hfma(__half a, __half b, __half c) {
#ifdef __HIP_DEVICE_COMPILE__
  return __half_raw{__builtin_elementwise_fma(__half_raw(a).data, __half_raw(b).data, __half_raw(c).data)};
#else
  return __half::__round(__hipze::sticky(double(a.__value()) * double(b.__value()) + double(c.__value())));
#endif
}

HIPZE_FUNCTIONS(__half, __half2, half, bool, HIPZE_INLINE, HIPZE_FALLBACK)
HIPZE_DEVICE_FUNCTIONS(HIPZE_DEVICE, HIPZE_DEVICE_FALLBACK, __half, _Float16, HIPZE_ATOMIC_ADD)
HIPZE_DEVICE_FUNCTIONS(HIPZE_DEVICE, HIPZE_DEVICE, __half2, unsigned, __hipze_atomic_add_v2f16)
HIPZE_INLINE __half __clamp_01(__half a) { return __half::__round(__hipze::saturate(a.__value())); }

#ifdef __HIP__
HIPZE_DEVICE float amd_mixed_dot(__half2 a, __half2 b, float sum, bool saturate) {
  return __ockl_fdot2(a, b, sum, saturate);
}
#endif
}
#pragma pop_macro("HIPZE_INLINE")

#define HIPRT_ZERO_FP16 __ushort_as_half(0x0000)
#define HIPRT_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define HIPRT_ONE_FP16 __ushort_as_half(0x3c00)
#define HIPRT_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define HIPRT_INF_FP16 __ushort_as_half(0x7c00)
#define HIPRT_NAN_FP16 __ushort_as_half(0x7fff)
#define HIPRT_NEG_ZERO_FP16 __ushort_as_half(0x8000)

#ifndef __HIP_NO_HALF_DATATYPE__
typedef __half half;
typedef __half2 half2;
#endif
#endif

#include <hip/detail/restore_macros.h>

// The maths that OpenCL has, under the `__ocml_*` names that clang's HIP headers call, and under C's.
#pragma once

using f16 = _Float16;
using f32 = float;
using f64 = double;

#define FOR_BOTH(define, ...) define(f32, f, __VA_ARGS__) define(f64, , __VA_ARGS__)

// `ocml::name` is the overload set behind the exported names.
#define DEFINE(T, Result, name, parameters, arguments, body)            \
  namespace ocml {                                                      \
  HIPZE_DEVICE Result name parameters { return body; }                  \
  }                                                                     \
  EXPORT Result __ocml_##name##_##T parameters { return ocml::name arguments; }

// `__hipze_cl_NAME_TYPE` is the instruction NAME of OpenCL.std.
#define OPENCL(T, Result, name, parameters, arguments)            \
  extern "C" HIPZE_PURE Result __hipze_cl_##name##_##T parameters; \
  DEFINE(T, Result, name, parameters, arguments, __hipze_cl_##name##_##T arguments)
#define OPENCL_1(T, f, name) OPENCL(T, T, name, (T x), (x))
#define OPENCL_2(T, f, name) OPENCL(T, T, name, (T x, T y), (x, y))

// Where LLVM has an intrinsic, it can fold constants. The back end then picks the same instructions.
#define LLVM_1(T, f, name) DEFINE(T, T, name, (T x), (x), __builtin_##name##f(x))
#define LLVM_2(T, f, name) DEFINE(T, T, name, (T x, T y), (x, y), __builtin_##name##f(x, y))

// Clang calls the C function for a `__builtin_` that has no intrinsic.
#define LIBM_1(T, f, name) \
  OPENCL_1(T, f, name) EXPORT T name##f(T x) { return ocml::name(x); }
#define LIBM_2(T, f, name) \
  OPENCL_2(T, f, name) EXPORT T name##f(T x, T y) { return ocml::name(x, y); }

FOR_BOTH(LLVM_1, acos) FOR_BOTH(LLVM_1, asin) FOR_BOTH(LLVM_1, atan) FOR_BOTH(LLVM_2, atan2)
FOR_BOTH(LLVM_1, cos) FOR_BOTH(LLVM_1, sin) FOR_BOTH(LLVM_1, tan)
FOR_BOTH(LLVM_1, cosh) FOR_BOTH(LLVM_1, sinh) FOR_BOTH(LLVM_1, tanh)
FOR_BOTH(LLVM_1, exp) FOR_BOTH(LLVM_1, exp2) FOR_BOTH(LLVM_1, exp10) FOR_BOTH(LLVM_2, pow) FOR_BOTH(LLVM_1, sqrt)
FOR_BOTH(LLVM_1, log) FOR_BOTH(LLVM_1, log2) FOR_BOTH(LLVM_1, log10)
FOR_BOTH(LLVM_1, ceil) FOR_BOTH(LLVM_1, floor) FOR_BOTH(LLVM_1, trunc) FOR_BOTH(LLVM_1, round)
FOR_BOTH(LLVM_1, rint) FOR_BOTH(LLVM_1, nearbyint) FOR_BOTH(LLVM_2, fmod)
FOR_BOTH(LLVM_1, fabs) FOR_BOTH(LLVM_2, copysign) FOR_BOTH(LLVM_2, fmax) FOR_BOTH(LLVM_2, fmin)

FOR_BOTH(LIBM_1, acosh) FOR_BOTH(LIBM_1, asinh) FOR_BOTH(LIBM_1, atanh) FOR_BOTH(LIBM_1, cbrt)
FOR_BOTH(LIBM_1, erf) FOR_BOTH(LIBM_1, erfc) FOR_BOTH(LIBM_1, lgamma)
FOR_BOTH(LIBM_1, expm1) FOR_BOTH(LIBM_1, log1p)
FOR_BOTH(LIBM_2, fdim) FOR_BOTH(LIBM_2, hypot) FOR_BOTH(LIBM_2, nextafter) FOR_BOTH(LIBM_2, remainder)
FOR_BOTH(OPENCL_1, cospi) FOR_BOTH(OPENCL_1, sinpi) FOR_BOTH(OPENCL_1, rsqrt)

OPENCL_1(f32, f, native_cos) OPENCL_1(f32, f, native_sin) OPENCL_1(f32, f, native_sqrt) OPENCL_1(f32, f, native_recip)
OPENCL_1(f32, f, native_exp) OPENCL_1(f32, f, native_exp2) OPENCL_1(f32, f, native_exp10)
OPENCL_1(f32, f, native_log) OPENCL_1(f32, f, native_log2) OPENCL_1(f32, f, native_log10)

// A length can overflow, or be subnormal, where its inverse is neither zero nor infinite.
template <class T, class... Rest> HIPZE_DEVICE T inverse_length(T (*length)(T, Rest...), T first, Rest... rest) {
  const T scale = ocml::fabs(first) < 1 && (... && (ocml::fabs(rest) < 1)) ? 4 : 0.25f;
  return scale / length(scale * first, scale * rest...);
}

#define OTHERS(T, f, ...)                                                                                           \
  DEFINE(T, T, fma, (T x, T y, T z), (x, y, z), __builtin_fma##f(x, y, z))                                          \
  DEFINE(T, T, ldexp, (T x, int n), (x, n), __builtin_ldexp##f(x, n))                                               \
  OPENCL(T, T, pown, (T x, int n), (x, n))                                                                          \
  extern "C" __device__ T __hipze_cl_sincos_##T(T, PRIVATE T*);                                                     \
  extern "C" __device__ T __hipze_cl_remquo_##T(T, T, PRIVATE int*);                                                \
  DEFINE(T, int, ilogb, (T x), (x), x == 0 || x != x ? -__INT_MAX__ - 1 : __builtin_isinf(x) ? __INT_MAX__          \
         : ({ int exponent; __builtin_frexp##f(x, &exponent); exponent - 1; }))                                     \
  DEFINE(T, T, logb, (T x), (x), x == 0 ? -__builtin_inf##f() : __builtin_isfinite(x) ? T(ilogb(x)) : x * x)        \
  EXPORT T logb##f(T x) { return ocml::logb(x); }                                                                   \
  EXPORT int ilogb##f(T x) { return ocml::ilogb(x); }                                                               \
  EXPORT T scalbn##f(T x, int n) { return ocml::ldexp(x, n); }                                                      \
  EXPORT T __ocml_scalbn_##T(T x, int n) { return ocml::ldexp(x, n); }                                              \
  EXPORT T __ocml_scalb_##T(T x, T n) {                                                                             \
    return n != n ? n : ocml::ldexp(x, int(ocml::fmin(ocml::fmax(n, T(-1e5)), T(1e5))));                            \
  }                                                                                                                 \
  EXPORT T __ocml_sincos_##T(T x, PRIVATE T* cosine) { return __hipze_cl_sincos_##T(x, cosine); }                   \
  EXPORT T __ocml_sincospi_##T(T x, PRIVATE T* cosine) { return *cosine = ocml::cospi(x), ocml::sinpi(x); }         \
  EXPORT T __ocml_remquo_##T(T x, T y, PRIVATE int* quotient) { return __hipze_cl_remquo_##T(x, y, quotient); }     \
  EXPORT T __ocml_frexp_##T(T x, PRIVATE int* exponent) { return __builtin_frexp##f(x, (int*)exponent); }           \
  EXPORT T __ocml_modf_##T(T x, PRIVATE T* whole) { return __builtin_modf##f(x, (T*)whole); }                       \
  EXPORT int __ocml_isfinite_##T(T x) { return __builtin_isfinite(x); }                                             \
  EXPORT int __ocml_isinf_##T(T x) { return __builtin_isinf(x); }                                                   \
  EXPORT int __ocml_isnan_##T(T x) { return __builtin_isnan(x); }                                                   \
  EXPORT int __ocml_signbit_##T(T x) { return __builtin_signbit(x); }                                               \
  EXPORT T __ocml_rcbrt_##T(T x) { return 1 / ocml::cbrt(x); }                                                      \
  EXPORT T __ocml_rhypot_##T(T x, T y) { return inverse_length(ocml::hypot, x, y); }                                \
  EXPORT T __ocml_len3_##T(T x, T y, T z) { return ocml::hypot(ocml::hypot(x, y), z); }                             \
  EXPORT T __ocml_len4_##T(T x, T y, T z, T w) { return ocml::hypot(ocml::hypot(x, y), ocml::hypot(z, w)); }        \
  EXPORT T __ocml_rlen3_##T(T x, T y, T z) { return inverse_length(__ocml_len3_##T, x, y, z); }                     \
  EXPORT T __ocml_rlen4_##T(T x, T y, T z, T w) { return inverse_length(__ocml_len4_##T, x, y, z, w); }             \
  EXPORT T __builtin_amdgcn_ldexp##f(T x, int n) { return ocml::ldexp(x, n); }                                      \
  EXPORT T __builtin_amdgcn_sqrt##f(T x) { return ocml::sqrt(x); }                                                  \
  EXPORT T __builtin_amdgcn_rsq##f(T x) { return ocml::rsqrt(x); }
FOR_BOTH(OTHERS)

EXPORT f32 __builtin_amdgcn_exp2f(f32 x) { return ocml::native_exp2(x); }
EXPORT f32 __builtin_amdgcn_logf(f32 x) { return ocml::native_log2(x); }
// Where doubling would overflow, the angle is an even number already.
static HIPZE_DEVICE f32 half_turns(f32 turns) { return ocml::fabs(turns) < 0x1p127f ? 2 * turns : turns; }
EXPORT f32 __builtin_amdgcn_sinf(f32 turns) { return ocml::sinpi(half_turns(turns)); }
EXPORT f32 __builtin_amdgcn_cosf(f32 turns) { return ocml::cospi(half_turns(turns)); }
EXPORT f32 __builtin_amdgcn_rcpf(f32 x) { return ocml::native_recip(x); }
EXPORT f64 __builtin_amdgcn_rcp(f64 x) { return 1 / x; }
EXPORT f32 __builtin_amdgcn_fractf(f32 x) {
  const f32 fraction = x - ocml::floor(x);
  return fraction == 1 ? 0x1.fffffep-1f : fraction;
}
EXPORT f32 __builtin_amdgcn_fmed3f(f32 x, f32 y, f32 z) {
  if (x != x || y != y || z != z) return ocml::fmin(ocml::fmin(x, y), z);
  return ocml::fmax(ocml::fmin(x, y), ocml::fmin(ocml::fmax(x, y), z));
}

// Half precision goes through float.
using f16x2 = f16 __attribute__((ext_vector_type(2)));
using i16x2 = short __attribute__((ext_vector_type(2)));

#define HALF(name)                                                \
  EXPORT f16 __ocml_##name##_f16(f16 x) { return ocml::name(f32(x)); } \
  EXPORT f16x2 __ocml_##name##_2f16(f16x2 x) { return {__ocml_##name##_f16(x.x), __ocml_##name##_f16(x.y)}; }
HALF(ceil) HALF(floor) HALF(rint) HALF(trunc) HALF(fabs) HALF(sqrt) HALF(rsqrt) HALF(sin) HALF(cos)
HALF(exp) HALF(exp2) HALF(exp10) HALF(log) HALF(log2) HALF(log10)

EXPORT f16 __ocml_fma_f16(f16 x, f16 y, f16 z) { return __builtin_elementwise_fma(x, y, z); }
EXPORT f16x2 __ocml_fma_2f16(f16x2 x, f16x2 y, f16x2 z) { return __builtin_elementwise_fma(x, y, z); }
EXPORT f16 __ocml_fmax_f16(f16 x, f16 y) { return ocml::fmax(f32(x), f32(y)); }
EXPORT f16 __ocml_fmin_f16(f16 x, f16 y) { return ocml::fmin(f32(x), f32(y)); }
EXPORT f16 __ocml_pown_f16(f16 x, int n) { return ocml::pown(f32(x), n); }
EXPORT f16x2 __ocml_pown_2f16(f16x2 x, i16x2 n) { return {__ocml_pown_f16(x.x, n.x), __ocml_pown_f16(x.y, n.y)}; }
EXPORT int __ocml_isinf_f16(f16 x) { return __builtin_isinf(x); }
EXPORT int __ocml_isnan_f16(f16 x) { return __builtin_isnan(x); }
EXPORT i16x2 __ocml_isinf_2f16(f16x2 x) { return {short(-__ocml_isinf_f16(x.x)), short(-__ocml_isinf_f16(x.y))}; }
EXPORT i16x2 __ocml_isnan_2f16(f16x2 x) { return {short(-__ocml_isnan_f16(x.x)), short(-__ocml_isnan_f16(x.y))}; }
// As on AMD, only integers saturate.
EXPORT f32 __ockl_fdot2(f16x2 x, f16x2 y, f32 sum, bool) {
  return ocml::fma(f32(x.y), f32(y.y), ocml::fma(f32(x.x), f32(y.x), sum));
}

#define CONVERSION_IN(mode, To, from, From)                                \
  extern "C" HIPZE_PURE To __hipze_convert_##mode##_##To##_##from(From); \
  EXPORT To __ocml_cvt##mode##_##To##_##from(From x) { return __hipze_convert_##mode##_##To##_##from(x); }
#define CONVERSION(...) CONVERSION_IN(rtn, __VA_ARGS__) CONVERSION_IN(rtp, __VA_ARGS__) CONVERSION_IN(rtz, __VA_ARGS__)
CONVERSION(f16, f32, f32) CONVERSION(f32, f64, f64) CONVERSION(f32, s32, int) CONVERSION(f32, u32, unsigned)
CONVERSION(f32, s64, long long) CONVERSION(f32, u64, unsigned long long)
CONVERSION(f64, s64, long long) CONVERSION(f64, u64, unsigned long long)

// What __half and __hip_bfloat16 have in common. Both hold 16 bits and compute in float, which has more than twice
// their precision, so that +, -, *, / and sqrt round as if they were done in one step.
#pragma once

#include <hip/hip_vector_types.h>
#ifdef __HIP__
#include <hip/hip_runtime.h>
#else
#include <math.h>
#endif

extern "C++" {
namespace __hipze {

template <class Number> struct Arithmetic {};
#define HIPZE_ARITHMETIC(Number, Exact) \
  template <> struct Arithmetic<Number> { typedef Exact Through; };
HIPZE_ARITHMETIC(bool, float) HIPZE_ARITHMETIC(char, float)
HIPZE_ARITHMETIC(signed char, float) HIPZE_ARITHMETIC(unsigned char, float)
HIPZE_ARITHMETIC(short, float) HIPZE_ARITHMETIC(unsigned short, float)
HIPZE_ARITHMETIC(int, long long) HIPZE_ARITHMETIC(unsigned, long long)
HIPZE_ARITHMETIC(long, long long) HIPZE_ARITHMETIC(unsigned long, unsigned long long)
HIPZE_ARITHMETIC(long long, long long) HIPZE_ARITHMETIC(unsigned long long, unsigned long long)
HIPZE_ARITHMETIC(float, float) HIPZE_ARITHMETIC(double, double) HIPZE_ARITHMETIC(long double, double)
#ifdef __HIP__
HIPZE_ARITHMETIC(_Float16, float)
#endif
#undef HIPZE_ARITHMETIC

HIPZE_INLINE unsigned bits_of(float x) {
  unsigned bits;
  __builtin_memcpy(&bits, &x, sizeof bits);
  return bits;
}
HIPZE_INLINE float float_of(unsigned bits) {
  float x;
  __builtin_memcpy(&x, &bits, sizeof x);
  return x;
}

// A float that rounds to fewer digits just as `x` does: its last bit is set if it is not exact.
HIPZE_INLINE float sticky(float x) { return x; }
HIPZE_INLINE float sticky(double x) {
  const float near = float(x);
  if (double(near) == x || x != x) return near;
  return float_of((bits_of(near) - (__builtin_fabs(double(near)) > __builtin_fabs(x))) | 1);
}
HIPZE_INLINE float sticky(unsigned long long x) {
  const unsigned long long lost = x >> 24 ? ~0ull >> (24 + __builtin_clzll(x)) : 0;
  return float((x & ~lost) | (x & lost ? lost + 1 : 0));
}
HIPZE_INLINE float sticky(long long x) {
  return x < 0 ? -sticky(0 - (unsigned long long)x) : sticky((unsigned long long)x);
}
template <class Number> HIPZE_INLINE float to_float(Number x) { return sticky(typename Arithmetic<Number>::Through(x)); }

HIPZE_INLINE unsigned short nearest_bfloat(float x) {
  const unsigned bits = bits_of(x);
  return (unsigned short)(x != x ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

enum class Rounding { rn, rz, ru, rd };

// Moves `nearest`, whose value is `value`, one step if it lies on the wrong side of `x`.
HIPZE_INLINE unsigned short redirect(unsigned short nearest, float value, float x, Rounding mode) {
  const bool away = mode == (x < 0 ? Rounding::rd : Rounding::ru);
  const float got = __builtin_fabsf(value), wanted = __builtin_fabsf(x);
  return (unsigned short)(mode == Rounding::rn ? nearest : away ? nearest + (got < wanted) : nearest - (got > wanted));
}

// Saturates, and turns NaN into 0.
template <class Integer> HIPZE_INLINE Integer to_integer(float x, Rounding mode) {
  const bool is_signed = Integer(-1) < Integer(1);
  const Integer most = Integer(~0ull >> (64 - 8 * sizeof(Integer) + is_signed)), least = Integer(~most);
  x = mode == Rounding::rn ? __builtin_rintf(x) : mode == Rounding::ru ? __builtin_ceilf(x)
    : mode == Rounding::rd ? __builtin_floorf(x) : x;
  return x != x ? Integer(0) : x >= float(most) ? most : x <= float(least) ? least : Integer(x);
}

HIPZE_INLINE float saturate(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }

}  // namespace __hipze
}

#define HIPZE_IF_NUMBER(Number) class Number, class = typename __hipze::Arithmetic<Number>::Through

// The members of a scalar type. It has `__x`, `__widen` and `__narrow`.
#define HIPZE_SCALAR_BASICS(Scalar, Raw)                                                                    \
  Scalar() = default;                                                                                       \
  HIPZE_INLINE constexpr Scalar(const Raw& raw) : __x(raw.x) {}                                             \
  HIPZE_INLINE Scalar& operator=(const Raw& raw) { return __x = raw.x, *this; }                             \
  HIPZE_INLINE Scalar& operator=(Raw&& raw) { return __x = raw.x, *this; }                                  \
  HIPZE_INLINE volatile Scalar& operator=(const volatile Raw& raw) volatile { __x = raw.x; return *this; }  \
  HIPZE_INLINE volatile Scalar& operator=(const volatile Raw&& raw) volatile { __x = raw.x; return *this; } \
  HIPZE_INLINE operator Raw() const { Raw raw; raw.x = __x; return raw; }                                   \
  HIPZE_INLINE operator Raw() const volatile { Raw raw; raw.x = __x; return raw; }                          \
  HIPZE_INLINE float __value() const { return __widen(__x); }                                               \
  static HIPZE_INLINE Scalar __from_bits(unsigned short bits) { Scalar s; s.__x = bits; return s; }         \
  static HIPZE_INLINE Scalar __round(float x, __hipze::Rounding mode = __hipze::Rounding::rn) {             \
    return __from_bits(__hipze::redirect(__narrow(x), __widen(__narrow(x)), x, mode));                      \
  }

#define HIPZE_SCALAR_CONVERSIONS(Scalar)                                                                    \
  template <HIPZE_IF_NUMBER(Number)> HIPZE_INLINE Scalar(Number x) : __x(__narrow(__hipze::to_float(x))) {} \
  /* Enumerations and the other small floats convert through these. */                                      \
  HIPZE_INLINE Scalar(float x) : __x(__narrow(x)) {}                                                        \
  template <class = void> HIPZE_INLINE Scalar& operator=(float x) { return *this = Scalar(x); }             \
  template <HIPZE_IF_NUMBER(Number)> HIPZE_INLINE Scalar& operator=(Number x) { return *this = Scalar(x); }

#define HIPZE_OPERATOR(Type, op, function)                                                      \
  friend HIPZE_INLINE Type operator op(const Type& a, const Type& b) { return function(a, b); } \
  HIPZE_INLINE Type& operator op##=(const Type& b) { return *this = function(*this, b); }
#define HIPZE_RELATION(Type, op, function) \
  friend HIPZE_INLINE bool operator op(const Type& a, const Type& b) { return function(a, b); }

// The operators, in terms of the named functions. `two` is empty for a scalar and 2 for a pair.
#define HIPZE_OPERATORS(Type, one, two, divide, both)                                                        \
  HIPZE_OPERATOR(Type, +, __hadd##two) HIPZE_OPERATOR(Type, -, __hsub##two)                                  \
  HIPZE_OPERATOR(Type, *, __hmul##two) HIPZE_OPERATOR(Type, /, divide)                                       \
  HIPZE_RELATION(Type, ==, both##eq##two) HIPZE_RELATION(Type, !=, !both##eq##two)                           \
  HIPZE_RELATION(Type, <, both##lt##two) HIPZE_RELATION(Type, <=, both##le##two)                             \
  HIPZE_RELATION(Type, >, both##gt##two) HIPZE_RELATION(Type, >=, both##ge##two)                             \
  HIPZE_INLINE Type operator+() const { return *this; }                                                      \
  HIPZE_INLINE Type operator-() const { return __hneg##two(*this); }                                         \
  HIPZE_INLINE Type& operator++() { return *this += one; }                                                   \
  HIPZE_INLINE Type& operator--() { return *this -= one; }                                                   \
  HIPZE_INLINE Type operator++(int) { const Type before = *this; return ++*this, before; }                   \
  HIPZE_INLINE Type operator--(int) { const Type before = *this; return --*this, before; }

// What the operators call, which must be declared before the type is.
#define HIPZE_OPERATOR_FUNCTIONS(Type, two, divide, both)                                                    \
  struct Type;                                                                                               \
  HIPZE_INLINE Type __hadd##two(Type, Type);                                                                 \
  HIPZE_INLINE Type __hsub##two(Type, Type);                                                                 \
  HIPZE_INLINE Type __hmul##two(Type, Type);                                                                 \
  HIPZE_INLINE Type divide(Type, Type);                                                                      \
  HIPZE_INLINE Type __hneg##two(Type);                                                                       \
  HIPZE_INLINE bool both##eq##two(Type, Type);                                                               \
  HIPZE_INLINE bool both##lt##two(Type, Type);                                                               \
  HIPZE_INLINE bool both##le##two(Type, Type);                                                               \
  HIPZE_INLINE bool both##gt##two(Type, Type);                                                               \
  HIPZE_INLINE bool both##ge##two(Type, Type);

// For what CUDA has and AMD lacks for one of the types, so that programs bring their own. Theirs is preferred to a template.
#define HIPZE_FALLBACK template <class = void> HIPZE_INLINE

// A function and its form for pairs. The expressions see the operands as the floats x, y and z.
#define HIPZE_UNARY(Scalar, Pair, name, pair_name, expression)                                              \
  HIPZE_INLINE Scalar name(Scalar a) { const float x = a.__value(); return Scalar::__round(expression); }   \
  HIPZE_INLINE Pair pair_name(Pair a) { return Pair(name(a.x), name(a.y)); }
#define HIPZE_BINARY(KIND, Scalar, Pair, name, pair_name, expression) \
  KIND Scalar name(Scalar a, Scalar b) {                              \
    const float x = a.__value(), y = b.__value();                     \
    return Scalar::__round(expression);                               \
  }                                                                   \
  KIND Pair pair_name(Pair a, Pair b) { return Pair(name(a.x, b.x), name(a.y, b.y)); }
#define HIPZE_SATURATING(Scalar, Pair, name, op)                  \
  HIPZE_BINARY(HIPZE_INLINE, Scalar, Pair, name, name##2, x op y) \
  HIPZE_BINARY(HIPZE_FALLBACK, Scalar, Pair, name##_sat, name##2_sat, __hipze::saturate(x op y))
#define HIPZE_COMPARISON(KIND, Scalar, Pair, name, expression)                                           \
  HIPZE_INLINE bool __h##name(Scalar a, Scalar b) {                                                      \
    const float x = a.__value(), y = b.__value();                                                        \
    return expression;                                                                                   \
  }                                                                                                      \
  HIPZE_INLINE bool __hb##name##2(Pair a, Pair b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
  KIND Pair __h##name##2(Pair a, Pair b) {                                                               \
    return Pair(Scalar::__round(__h##name(a.x, b.x)), Scalar::__round(__h##name(a.y, b.y)));             \
  }
#define HIPZE_TEST(KIND, Scalar, Pair, Result, name, builtin)              \
  HIPZE_INLINE Result name(Scalar a) { return builtin(a.__value()) != 0; } \
  KIND Pair name##2(Pair a) { return Pair(Scalar::__round(float(name(a.x))), Scalar::__round(float(name(a.y)))); }
#define HIPZE_MATHS(Scalar, Pair, name) HIPZE_UNARY(Scalar, Pair, h##name, h2##name, __builtin_##name##f(x))

#define HIPZE_IN_MODE(KIND, Scalar, small, Integer, integer, mode)             \
  KIND Integer __##small##2##integer##_##mode(Scalar a) {                      \
    return __hipze::to_integer<Integer>(a.__value(), __hipze::Rounding::mode); \
  }                                                                            \
  KIND Scalar __##integer##2##small##_##mode(Integer x) {                      \
    return Scalar::__round(__hipze::to_float(x), __hipze::Rounding::mode);     \
  }
#define HIPZE_ALL_MODES(...) \
  HIPZE_IN_MODE(__VA_ARGS__, rn) HIPZE_IN_MODE(__VA_ARGS__, rz) HIPZE_IN_MODE(__VA_ARGS__, ru) HIPZE_IN_MODE(__VA_ARGS__, rd)

// All free functions of a scalar type and its pair. `small` is its part of the conversions' names. `KIND` and
// `DOUBLE_KIND` declare the functions that AMD has for only one of the types.
#define HIPZE_FUNCTIONS(Scalar, Pair, small, InfinityResult, KIND, DOUBLE_KIND)                                         \
  HIPZE_SATURATING(Scalar, Pair, __hadd, +) HIPZE_SATURATING(Scalar, Pair, __hsub, -)                                   \
  HIPZE_SATURATING(Scalar, Pair, __hmul, *) HIPZE_BINARY(HIPZE_INLINE, Scalar, Pair, __hdiv, __h2div, x / y)            \
  HIPZE_BINARY(HIPZE_FALLBACK, Scalar, Pair, __hmax, __hmax2, __builtin_fmaxf(x, y))                                    \
  HIPZE_BINARY(HIPZE_FALLBACK, Scalar, Pair, __hmin, __hmin2, __builtin_fminf(x, y))                                    \
  HIPZE_BINARY(HIPZE_FALLBACK, Scalar, Pair, __hmax_nan, __hmax2_nan, x != x || y != y ? x + y : __builtin_fmaxf(x, y)) \
  HIPZE_BINARY(HIPZE_FALLBACK, Scalar, Pair, __hmin_nan, __hmin2_nan, x != x || y != y ? x + y : __builtin_fminf(x, y)) \
  HIPZE_INLINE Scalar __hneg(Scalar a) { return Scalar::__from_bits(a.__x ^ 0x8000); }                                  \
  HIPZE_INLINE Scalar __habs(Scalar a) { return Scalar::__from_bits(a.__x & 0x7fff); }                                  \
  HIPZE_INLINE Pair __hneg2(Pair a) { return Pair(__hneg(a.x), __hneg(a.y)); }                                          \
  HIPZE_INLINE Pair __habs2(Pair a) { return Pair(__habs(a.x), __habs(a.y)); }                                          \
  HIPZE_INLINE Pair __hfma2(Pair a, Pair b, Pair c) { return Pair(__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)); }      \
  HIPZE_FALLBACK Scalar __hfma_sat(Scalar a, Scalar b, Scalar c) {                                                      \
    return Scalar::__round(__hipze::saturate(__hfma(a, b, c).__value()));                                               \
  }                                                                                                                     \
  HIPZE_FALLBACK Pair __hfma2_sat(Pair a, Pair b, Pair c) {                                                             \
    return Pair(__hfma_sat(a.x, b.x, c.x), __hfma_sat(a.y, b.y, c.y));                                                  \
  }                                                                                                                     \
  HIPZE_COMPARISON(HIPZE_INLINE, Scalar, Pair, eq, x == y) HIPZE_COMPARISON(KIND, Scalar, Pair, equ, !(x < y || x > y)) \
  HIPZE_COMPARISON(HIPZE_INLINE, Scalar, Pair, ne, x != y) HIPZE_COMPARISON(KIND, Scalar, Pair, neu, x != y)            \
  HIPZE_COMPARISON(HIPZE_INLINE, Scalar, Pair, lt, x < y) HIPZE_COMPARISON(KIND, Scalar, Pair, ltu, !(x >= y))          \
  HIPZE_COMPARISON(HIPZE_INLINE, Scalar, Pair, le, x <= y) HIPZE_COMPARISON(KIND, Scalar, Pair, leu, !(x > y))          \
  HIPZE_COMPARISON(HIPZE_INLINE, Scalar, Pair, gt, x > y) HIPZE_COMPARISON(KIND, Scalar, Pair, gtu, !(x <= y))          \
  HIPZE_COMPARISON(HIPZE_INLINE, Scalar, Pair, ge, x >= y) HIPZE_COMPARISON(KIND, Scalar, Pair, geu, !(x < y))          \
  HIPZE_TEST(HIPZE_INLINE, Scalar, Pair, bool, __hisnan, __builtin_isnan)                                               \
  HIPZE_TEST(KIND, Scalar, Pair, InfinityResult, __hisinf, __builtin_isinf)                                             \
  HIPZE_MATHS(Scalar, Pair, ceil) HIPZE_MATHS(Scalar, Pair, floor) HIPZE_MATHS(Scalar, Pair, rint)                      \
  HIPZE_MATHS(Scalar, Pair, trunc) HIPZE_MATHS(Scalar, Pair, sin) HIPZE_MATHS(Scalar, Pair, cos)                        \
  HIPZE_MATHS(Scalar, Pair, exp) HIPZE_MATHS(Scalar, Pair, exp2) HIPZE_MATHS(Scalar, Pair, exp10)                       \
  HIPZE_MATHS(Scalar, Pair, log) HIPZE_MATHS(Scalar, Pair, log2) HIPZE_MATHS(Scalar, Pair, log10)                       \
  HIPZE_MATHS(Scalar, Pair, sqrt) HIPZE_UNARY(Scalar, Pair, hrcp, h2rcp, 1 / x)                                         \
  HIPZE_UNARY(Scalar, Pair, hrsqrt, h2rsqrt, 1 / __builtin_sqrtf(x))                                                    \
  HIPZE_ALL_MODES(KIND, Scalar, small, short, short) HIPZE_ALL_MODES(KIND, Scalar, small, unsigned short, ushort)       \
  HIPZE_ALL_MODES(KIND, Scalar, small, int, int) HIPZE_ALL_MODES(KIND, Scalar, small, unsigned, uint)                   \
  HIPZE_ALL_MODES(KIND, Scalar, small, long long, ll) HIPZE_ALL_MODES(KIND, Scalar, small, unsigned long long, ull)     \
  HIPZE_INLINE Scalar __float2##small(float x) { return Scalar::__round(x); }                                           \
  KIND Scalar __float2##small##_rn(float x) { return Scalar::__round(x); }                                              \
  KIND Scalar __float2##small##_rz(float x) { return Scalar::__round(x, __hipze::Rounding::rz); }                       \
  KIND Scalar __float2##small##_ru(float x) { return Scalar::__round(x, __hipze::Rounding::ru); }                       \
  KIND Scalar __float2##small##_rd(float x) { return Scalar::__round(x, __hipze::Rounding::rd); }                       \
  DOUBLE_KIND Scalar __double2##small(double x) { return Scalar::__round(__hipze::sticky(x)); }                         \
  HIPZE_INLINE float __##small##2float(Scalar a) { return a.__value(); }                                                \
  HIPZE_INLINE short __##small##_as_short(Scalar a) { return short(a.__x); }                                            \
  HIPZE_INLINE unsigned short __##small##_as_ushort(Scalar a) { return a.__x; }                                         \
  HIPZE_INLINE Scalar __short_as_##small(short bits) { return Scalar::__from_bits((unsigned short)bits); }              \
  HIPZE_INLINE Scalar __ushort_as_##small(unsigned short bits) { return Scalar::__from_bits(bits); }                    \
  KIND Pair make_##small##2(Scalar low, Scalar high) { return Pair(low, high); }                                        \
  HIPZE_INLINE Pair __halves2##small##2(Scalar low, Scalar high) { return Pair(low, high); }                            \
  HIPZE_INLINE Pair __##small##2##small##2(Scalar a) { return Pair(a, a); }                                             \
  KIND Pair __floats2##small##2_rn(float x, float y) { return Pair(Scalar::__round(x), Scalar::__round(y)); }           \
  KIND Pair __float2##small##2_rn(float x) { return __##small##2##small##2(Scalar::__round(x)); }                       \
  HIPZE_INLINE Pair __float22##small##2_rn(float2 v) { return Pair(Scalar::__round(v.x), Scalar::__round(v.y)); }       \
  HIPZE_INLINE float2 __##small##22float2(Pair a) { return float2(a.x.__value(), a.y.__value()); }                      \
  HIPZE_INLINE float __low2float(Pair a) { return a.x.__value(); }                                                      \
  HIPZE_INLINE float __high2float(Pair a) { return a.y.__value(); }                                                     \
  HIPZE_INLINE Scalar __low2##small(Pair a) { return a.x; }                                                             \
  HIPZE_INLINE Scalar __high2##small(Pair a) { return a.y; }                                                            \
  HIPZE_INLINE Pair __low2##small##2(Pair a) { return Pair(a.x, a.x); }                                                 \
  HIPZE_INLINE Pair __high2##small##2(Pair a) { return Pair(a.y, a.y); }                                                \
  HIPZE_INLINE Pair __lows2##small##2(Pair a, Pair b) { return Pair(a.x, b.x); }                                        \
  HIPZE_INLINE Pair __highs2##small##2(Pair a, Pair b) { return Pair(a.y, b.y); }                                       \
  HIPZE_INLINE Pair __lowhigh2highlow(Pair a) { return Pair(a.y, a.x); }

#ifdef __HIP__
#define HIPZE_DEVICE_FALLBACK template <class = void> HIPZE_DEVICE
#define HIPZE_ATOMIC_ADD(cell, value) __hip_atomic_fetch_add(cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
#define HIPZE_DEVICE_FUNCTIONS(KIND, ATOMIC_KIND, Type, Bits, add)                                \
  HIPZE_SHUFFLES(KIND, Type)                                                                      \
  KIND Type __ldca(const Type* pointer) { return *pointer; }                                      \
  KIND Type __ldcg(const Type* pointer) { return *pointer; }                                      \
  KIND Type __ldcs(const Type* pointer) { return *pointer; }                                      \
  ATOMIC_KIND Type unsafeAtomicAdd(Type* cell, Type value) {                                      \
    return __builtin_bit_cast(Type, add((Bits*)cell, __builtin_bit_cast(Bits, value)));           \
  }                                                                                               \
  HIPZE_DEVICE_FALLBACK Type atomicAdd(Type* cell, Type value) { return unsafeAtomicAdd(cell, value); }
#else
#define HIPZE_DEVICE_FUNCTIONS(KIND, ATOMIC_KIND, Type, Bits, add)
#endif

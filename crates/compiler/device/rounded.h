// Arithmetic with a rounding mode. SPIR-V has none, so the directed modes are computed exactly in integers.
#pragma once

namespace {

enum class Mode { rtz, rtp, rtn };

template <class T> struct Format;
template <> struct Format<f32> {
  using Bits = u32;
  // Holds a whole product, with bits to spare.
  using Wide = u64;
  static constexpr int fraction = 23, bias = 127;
};
template <> struct Format<f64> {
  using Bits = u64;
  using Wide = unsigned _BitInt(128);
  static constexpr int fraction = 52, bias = 1023;
};

// A finite number, `digits * 2^exponent`. The lowest digit may stand for lost ones that were not zero.
template <class T> struct Exact {
  using Bits = typename Format<T>::Bits;
  using Wide = typename Format<T>::Wide;
  static constexpr int fraction = Format<T>::fraction, bias = Format<T>::bias, width = sizeof(Wide) * 8;
  static constexpr int least_exponent = 1 - bias - fraction;

  bool negative;
  int exponent;
  Wide digits;

  static HIPZE_DEVICE Exact of(T x) {
    const Bits bits = __builtin_bit_cast(Bits, ocml::fabs(x)), one = Bits(1) << fraction;
    const int field = int(bits >> fraction);
    return {bool(__builtin_signbit(x)), least_exponent + (field ? field - 1 : 0), field ? bits % one | one : bits};
  }

  HIPZE_DEVICE Exact operator*(Exact other) const {
    return {negative != other.negative, exponent + other.exponent, Wide(Bits(digits)) * Bits(other.digits)};
  }

  HIPZE_DEVICE Exact operator+(Exact other) const {
    if (!digits || !other.digits) return digits ? *this : other;
    Exact a = normalised(), b = other.normalised();
    if (b.exponent > a.exponent || (b.exponent == a.exponent && b.digits > a.digits)) a = b, b = normalised();
    const int gap = a.exponent - b.exponent < width ? a.exponent - b.exponent : width - 1;
    const Wide aligned = b.digits >> gap | (b.digits >> gap << gap != b.digits);
    return {a.negative, a.exponent, a.negative == b.negative ? a.digits + aligned : a.digits - aligned};
  }

  // With the top digit at a fixed place that leaves room for a carry.
  HIPZE_DEVICE Exact normalised() const {
    const int shift = __builtin_clzg(digits) - 2;
    return {negative, exponent - shift, digits << shift};
  }

  // Rounds a number that is not zero in a directed mode.
  HIPZE_DEVICE T round(Mode mode) const {
    const int lead = __builtin_clzg(digits), top = exponent + width - 1 - lead;
    const int unit = top - fraction > least_exponent ? top - fraction : least_exponent;
    const int dropped = unit - exponent + lead;
    const Wide raised = digits << lead, kept = dropped < width ? raised >> dropped : 0;
    const bool inexact = !kept || kept << dropped != raised, away = mode == (negative ? Mode::rtn : Mode::rtp);
    const Bits largest = (Bits(2 * bias + 1) << fraction) - 1;
    const Bits bits =
        top > bias ? largest + away : (Bits(unit - least_exponent) << fraction) + Bits(kept) + (inexact && away);
    return negative ? -__builtin_bit_cast(T, bits) : __builtin_bit_cast(T, bits);
  }
};

template <class T> __device__ T fused(T x, T y, T z, Mode mode) {
  if (!__builtin_isfinite(x) || !__builtin_isfinite(y) || !__builtin_isfinite(z)) return ocml::fma(x, y, z);
  const Exact<T> product = Exact<T>::of(x) * Exact<T>::of(y), addend = Exact<T>::of(z), sum = product + addend;
  if (sum.digits) return sum.round(mode);
  return (product.negative == addend.negative ? addend.negative : mode == Mode::rtn) ? T(-0.0) : T(0.0);
}

// Corrects an estimate, a few units off at most, of the positive `q` for which `q * factor(q)` is `target`.
template <class T, class Factor> HIPZE_DEVICE T solve(T estimate, T target, bool away, Factor factor) {
  using Bits = typename Format<T>::Bits;
  const auto excess = [&](Bits bits) {
    const T q = __builtin_bit_cast(T, bits);
    if (__builtin_isinf(q)) return 1;
    const Exact<T> difference = Exact<T>::of(q) * Exact<T>::of(factor(q)) + Exact<T>::of(-target);
    return !difference.digits ? 0 : difference.negative ? -1 : 1;
  };
  Bits below = __builtin_bit_cast(Bits, estimate);
  int sign = excess(below);
  for (const int step = sign > 0 ? -1 : 1; sign;) {
    const int next = excess(below + step);
    if (step > 0 && next > 0) break;
    below += step, sign = next;
    if (step < 0 && next < 0) break;
  }
  return __builtin_bit_cast(T, Bits(below + (sign && away)));
}

template <class T> HIPZE_DEVICE bool is_ordinary(T x) { return x != 0 && __builtin_isfinite(x); }

template <class T> __device__ T quotient(T x, T y, Mode mode) {
  if (!is_ordinary(x) || !is_ordinary(y)) return x / y;
  const bool away = mode == ((x < 0) != (y < 0) ? Mode::rtn : Mode::rtp);
  return ocml::copysign(solve(ocml::fabs(x / y), ocml::fabs(x), away, [=](T) { return ocml::fabs(y); }), x / y);
}

template <class T> __device__ T root(T x, Mode mode) {
  return x > 0 && is_ordinary(x) ? solve(ocml::sqrt(x), x, mode == Mode::rtp, [](T q) { return q; }) : ocml::sqrt(x);
}

}  // namespace

#define DIRECTED(T, f, mode)                                                                       \
  EXPORT T __ocml_fma_##mode##_##T(T x, T y, T z) { return fused(x, y, z, Mode::mode); }           \
  EXPORT T __ocml_add_##mode##_##T(T x, T y) { return fused(x, T(1), y, Mode::mode); }             \
  EXPORT T __ocml_sub_##mode##_##T(T x, T y) { return fused(x, T(1), -y, Mode::mode); }            \
  EXPORT T __ocml_mul_##mode##_##T(T x, T y) { return fused(x, y, ocml::copysign(T(0), x * y), Mode::mode); } \
  EXPORT T __ocml_div_##mode##_##T(T x, T y) { return quotient(x, y, Mode::mode); }                \
  EXPORT T __ocml_sqrt_##mode##_##T(T x) { return root(x, Mode::mode); }
FOR_BOTH(DIRECTED, rtz) FOR_BOTH(DIRECTED, rtp) FOR_BOTH(DIRECTED, rtn)

#define NEAREST(T, f, ...)                                                 \
  EXPORT T __ocml_fma_rte_##T(T x, T y, T z) { return ocml::fma(x, y, z); } \
  EXPORT T __ocml_add_rte_##T(T x, T y) { return x + y; }                  \
  EXPORT T __ocml_sub_rte_##T(T x, T y) { return x - y; }                  \
  EXPORT T __ocml_mul_rte_##T(T x, T y) { return x * y; }                  \
  EXPORT T __ocml_div_rte_##T(T x, T y) { return x / y; }                  \
  EXPORT T __ocml_sqrt_rte_##T(T x) { return ocml::sqrt(x); }
FOR_BOTH(NEAREST)

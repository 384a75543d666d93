// The instructions around the Newton steps of a division. They keep the steps clear of subnormal numbers and overflow.
#pragma once

namespace amd {

template <class T> struct Division;
// `far` is the distance of exponents from which a quotient is made smaller, and `tiny` the highest exponent of a
// numerator that is made larger. `half_step` is half of the least number, times `up`.
template <> struct Division<float> {
  static constexpr float up = 0x1p64, least_normal = 0x1p-126, half_step = 0x1p-86;
  static constexpr int far = 96, tiny = 23, vanishing = -150;
  static HIPZE_DEVICE int exponent(float a) { return __builtin_bit_cast(u32, a) >> 23 & 0xff; }
};
template <> struct Division<double> {
  static constexpr double up = 0x1p128, least_normal = 0x1p-1022, half_step = 0x1p-947;
  static constexpr int far = 768, tiny = 53, vanishing = -1075;
  static HIPZE_DEVICE int exponent(double a) { return __builtin_bit_cast(u64, a) >> 52 & 0x7ff; }
};

template <class T> HIPZE_DEVICE T magnitude(T a) { return __builtin_elementwise_abs(a); }

template <class T, class D = Division<T>> HIPZE_DEVICE bool is_huge_quotient(T denominator, T numerator) {
  return D::exponent(numerator) - D::exponent(denominator) >= D::far;
}

template <class T, class D = Division<T>> HIPZE_DEVICE bool is_subnormal_quotient(T denominator, T numerator) {
  return magnitude(numerator) * (1 / D::least_normal) < magnitude(denominator);
}

// Whether only one operand is scaled, so that the quotient has to be scaled back.
template <class T> HIPZE_DEVICE bool is_skewed(T denominator, T numerator) {
  return (denominator != 0) & (numerator != 0) &
         bool(is_huge_quotient(denominator, numerator) || is_subnormal_quotient(denominator, numerator));
}

// `operand` is one of the other two.
template <class T, class D = Division<T>> HIPZE_DEVICE T div_scale(T operand, T denominator, T numerator) {
  const bool has_subnormal_inverse = magnitude(denominator) > 1 / D::least_normal;
  const T both = has_subnormal_inverse ? 1 / D::up : D::exponent(denominator) == 0 || D::exponent(numerator) <= D::tiny ? D::up : 1;
  const bool is_huge = is_huge_quotient(denominator, numerator);
  const T scaled = is_huge || has_subnormal_inverse ? denominator : numerator;
  const T one = operand != scaled ? 1 : !is_huge && has_subnormal_inverse ? 1 / D::up : D::up;
  if (denominator == 0 || numerator == 0) return __builtin_nanf("");
  return operand * (is_skewed(denominator, numerator) ? one : both);
}

// The last refinement of the quotient `c`, scaled back with one rounding.
template <class T, class D = Division<T>> HIPZE_DEVICE T div_fmas(T a, T b, T c, bool is_skewed) {
  const T sum = __builtin_elementwise_fma(a, b, c), lost = __builtin_elementwise_fma(a, b, c - sum);
  const bool is_false_tie = (magnitude(sum * (1 / D::up) * D::up - sum) == D::half_step) & (lost != 0);
  const T nudged = is_false_tie ? sum + __builtin_elementwise_copysign(D::half_step, lost) : sum;
  return !is_skewed ? sum : magnitude(c) >= 1 ? sum * D::up : nudged * (1 / D::up);
}

template <class T> HIPZE_DEVICE T div_fixup(T quotient, T denominator, T numerator, bool vanishes) {
  const T infinity = __builtin_inff(), inverse = denominator == 0 ? infinity : __builtin_isinf(denominator) ? 0 : denominator;
  const T special = numerator * __builtin_elementwise_copysign(inverse, denominator);
  const T size = vanishes ? 0 : __builtin_isfinite(quotient) ? quotient : infinity;
  // The product has the quotient's sign.
  return is_plain(denominator) && is_plain(numerator) ? __builtin_elementwise_copysign(size, special) : special;
}

#define AMD_DIVISION(T, type)                                                                                       \
  AMD2(T, divide_##type, a / b)                                                                                     \
  AMD(bool, is_skewed_##type, (T a, T b), is_skewed(a, b))                                                          \
  AMD3(T, v_div_scale_##type, div_scale(a, b, c))                                                                   \
  AMD(T, v_div_fmas_##type, (T a, T b, T c, bool is_skewed), div_fmas(a, b, c, is_skewed))                          \
  AMD3(T, v_div_fixup_##type, div_fixup(a, b, c, Division<T>::exponent(c) - Division<T>::exponent(b) < Division<T>::vanishing))
AMD_DIVISION(float, f32)
AMD_DIVISION(double, f64)
AMD3(f16, v_div_fixup_f16, div_fixup<float>(a, b, c, false))

}  // namespace amd

// The special functions that OpenCL lacks. The float versions use no double, which some devices do not have.
#pragma once

namespace {

constexpr f64 pi = 3.14159265358979323846, root_pi = 1.77245385090551602730, root_2 = 1.41421356237309504880;
// What rounding `root_2` to a double leaves out.
constexpr f64 root_2_tail = -9.66729331345291303719e-17;
constexpr f64 euler_gamma = 0.57721566490153286061;

template <class T> HIPZE_DEVICE constexpr T by_type(f64 for_float, f64 for_double) {
  return T(sizeof(T) == 4 ? for_float : for_double);
}
#define CONSTANT(...) ({ constexpr T value = T(__VA_ARGS__); value; })
#define BY_TYPE(...) CONSTANT(by_type<T>(__VA_ARGS__))
#define INFINITE CONSTANT(__builtin_inf())
#define UNDEFINED CONSTANT(__builtin_nan(""))

template <class T> __device__ T erfcx(T x) {
  if (x < -30) return INFINITE;
  if (x < BY_TYPE(9, 26)) {
    const T square = x * x, scaled = ocml::exp(square) * ocml::erfc(x);
    return __builtin_isinf(scaled) ? scaled : ocml::fma(scaled, ocml::fma(x, x, -square), scaled);
  }
  const T step = T(0.5f) / x / x;
  T series = 1;
  for (int odd = 15; odd > 0; odd -= 2) series = 1 - odd * step * series;
  return CONSTANT(1 / root_pi) / x * series;
}

// Newton's method, for |y| up to 1/2.
template <class T> HIPZE_DEVICE T central_erfinv(T y) {
  T x = CONSTANT(root_pi / 2) * y * (1 + CONSTANT(pi / 12) * y * y);
  if (ocml::fabs(y) < BY_TYPE(1e-3, 1e-5)) return x;
#pragma nounroll
  for (int i = 0; i < int(BY_TYPE(2, 3)); i++) x -= (ocml::erf(x) - y) * CONSTANT(root_pi / 2) * ocml::exp(x * x);
  return x;
}

// Newton's method on the logarithm, which does not underflow, for y up to 1/2.
template <class T> HIPZE_DEVICE T tail_erfcinv(T y) {
  if (y <= 0) return y == 0 ? INFINITE : UNDEFINED;
  const T depth = -ocml::log(y);
  T x = ocml::sqrt(depth - T(0.5f) * ocml::log(CONSTANT(pi) * depth));
#pragma nounroll
  for (int i = 0; i < int(BY_TYPE(3, 5)); i++) {
    const T scaled = erfcx(x);
    x += (ocml::log(scaled) + ocml::fma(-x, x, depth)) * CONSTANT(root_pi / 2) * scaled;
  }
  return x;
}

template <class T> __device__ T erfinv(T y) {
  return ocml::fabs(y) <= T(0.5f) ? central_erfinv(y) : ocml::copysign(tail_erfcinv(1 - ocml::fabs(y)), y);
}

template <class T> __device__ T erfcinv(T y) {
  if (y >= T(0.5f) && y <= T(1.5f)) return central_erfinv(1 - y);
  return ocml::copysign(tail_erfcinv(y < 1 ? y : 2 - y), 1 - y);
}

// In the lower tail, the rounding error of the argument of erfc would be magnified, so it is made up for.
template <class T> __device__ T ncdf(T x) {
  constexpr T high = T(root_2 / 2), low = T((root_2 / 2 - f64(high)) + root_2_tail / 2);
  const T t = -x * high, half = T(0.5f) * ocml::erfc(t);
  if (!(t > 1 && t < 30)) return half;
  return ocml::fma(half, -(2 * t + 1 / t) * (ocml::fma(-x, high, -t) - x * low), half);
}

template <class T> __device__ T ncdfinv(T p) { return 0 - CONSTANT(root_2) * erfcinv(2 * p); }

// Stirling's series, after raising small arguments by the recurrence. libclc's tgamma loses up to eight bits.
template <class T> __device__ T tgamma(T x) {
  if (ocml::fabs(x) < BY_TYPE(1e-8, 1e-17)) return 1 / x;
  if (x < 0 && x == ocml::floor(x)) return UNDEFINED;
  if (ocml::fabs(x) > BY_TYPE(50, 200)) return x > 0 ? INFINITE : ocml::copysign(T(0), ocml::sinpi(x));
  const T size = ocml::fabs(x), steps = ocml::fmax(ocml::ceil(BY_TYPE(5, 12) - size), T(0)), y = size + steps;
  T below = 1;
  for (T step = 0; step < steps; step++) below = ocml::fma(below, size, below * step);
  if (x == ocml::floor(x) && x < BY_TYPE(15, 24)) {
    T factorial = 1;
    for (T factor = 2; factor < x; factor++) factorial *= factor;
    return factorial;
  }
  const T z = 1 / (y * y);
  T series = CONSTANT(1.0 / 156);
  constexpr T coefficients[] = {T(-691.0 / 360360), T(1.0 / 1188), T(-1.0 / 1680), T(1.0 / 1260), T(-1.0 / 360), T(1.0 / 12)};
  for (T coefficient : coefficients) series = ocml::fma(series, z, coefficient);
  // The second term makes up for the rounding of `y`. The power is split so that no part overflows.
  const T correction = ocml::expm1(series / y + (size - (y - steps)) * ocml::log(y));
  const T root = ocml::pow(y, y / 2 - T(0.25f)), scale = CONSTANT(root_pi * root_2) * ocml::exp(-y) * root;
  const T rest = ocml::fma(scale, correction, scale) / below;
  return x > 0 ? rest * root : CONSTANT(pi) / (size * ocml::sinpi(x) * rest) / root;
}

// From here on, Hankel's expansions reach full precision.
#define FAR BY_TYPE(9, 19)

// The terms of Hankel's expansion of order `n`, summed by their index modulo 4.
template <class T> struct Hankel {
  T sums[4] = {};

  HIPZE_DEVICE Hankel(int n, T x) {
    T term = 1;
#pragma nounroll
    for (int k = 0; k < int(BY_TYPE(16, 36)); k += 4)
#pragma unroll
      for (int i = 0; i < 4; i++) {
        const int odd = 2 * (k + i) + 1;
        sums[i] += term;
        term *= T(4 * n - odd * odd) / (T(8 * (k + i + 1)) * x);
      }
  }
};

template <class T> struct Bessel {
  T j, y;
};

// Miller's backward recurrence gives J, and Neumann's series in those gives Y.
template <class T> HIPZE_DEVICE Bessel<T> near_bessel(int n, T x) {
  T odd = 0, even = 1, norm = 0, series = 0;
#pragma nounroll
  for (int k = int(x / 2) + int(BY_TYPE(9, 17)); k > 0; k--) {
    const T term = n ? odd * T(2 * k + 1) / T(k * (k + 1)) : 2 * even / T(k);
    series += k % 2 ? term : -term;
    norm += 2 * even;
    odd = T(4 * k) / x * even - odd;
    even = T(4 * k - 2) / x * odd - even;
    const T scale = ocml::fabs(even) > 0x1p40f ? 0x1p-40f : 1.f;
    odd *= scale, even *= scale, norm *= scale, series *= scale;
  }
  norm += even;
  const T j0 = even / norm, j1 = odd / norm, logarithm = ocml::log(x) + CONSTANT(euler_gamma - 0.69314718055994530942);
  const T y = n ? (logarithm - 1) * j1 - j0 / x : logarithm * j0;
  return {n ? j1 : j0, CONSTANT(2 / pi) * (y + series / norm)};
}

// J and Y of order 0 or 1, for x that is not negative.
template <class T> __device__ Bessel<T> bessel(int n, T x) {
  if (x < BY_TYPE(1e-4, 1e-9)) {
    if (n) return {x / 2, CONSTANT(-2 / pi) / x};
    return {1, CONSTANT(2 / pi) * (ocml::log(x) + CONSTANT(euler_gamma - 0.69314718055994530942))};
  }
  if (x < FAR) return near_bessel(n, x);
  if (x == INFINITE) return {0, 0};
  const Hankel<T> series(n, x);
  const T p = series.sums[0] - series.sums[2], q = series.sums[1] - series.sums[3];
  const T s = ocml::sin(x), c = ocml::cos(x), cosine = n ? s - c : s + c, sine = n ? -(s + c) : s - c;
  const T amplitude = CONSTANT(1 / root_pi) / ocml::sqrt(x);
  return {amplitude * (p * cosine - q * sine), amplitude * (p * sine + q * cosine)};
}

// I of order 0 or 1, for x that is not negative.
template <class T> __device__ T modified_bessel(int n, T x) {
  if (x < FAR) {
    T sum = 1;
#pragma nounroll
    for (int k = int(BY_TYPE(18, 38)); k > 0; k--) sum = ocml::fma(sum * x / T(4 * k * (k + n)), x, T(1));
    return n ? x / 2 * sum : sum;
  }
  if (x == INFINITE) return x;
  const Hankel<T> series(n, x);
  const T root = ocml::exp(x / 2), sum = (series.sums[0] + series.sums[2]) - (series.sums[1] + series.sums[3]);
  return root * (sum * CONSTANT(1 / (root_pi * root_2)) / ocml::sqrt(x)) * root;
}

template <class T> HIPZE_DEVICE T odd_in(T x, T of_magnitude) { return __builtin_signbit(x) ? -of_magnitude : of_magnitude; }

}  // namespace

#define SPECIAL(T, f, ...)                                                                    \
  EXPORT T tgamma##f(T x) { return tgamma<T>(x); }                                            \
  EXPORT T __ocml_tgamma_##T(T x) { return tgamma<T>(x); }                                    \
  EXPORT T __ocml_erfcx_##T(T x) { return erfcx(x); }                                         \
  EXPORT T __ocml_erfinv_##T(T x) { return erfinv(x); }                                       \
  EXPORT T __ocml_erfcinv_##T(T x) { return erfcinv(x); }                                     \
  EXPORT T __ocml_ncdf_##T(T x) { return ncdf(x); }                                           \
  EXPORT T __ocml_ncdfinv_##T(T x) { return ncdfinv(x); }                                     \
  EXPORT T __ocml_j0_##T(T x) { return bessel(0, ocml::fabs(x)).j; }                          \
  EXPORT T __ocml_j1_##T(T x) { return odd_in(x, bessel(1, ocml::fabs(x)).j); }               \
  EXPORT T __ocml_y0_##T(T x) { return x < 0 ? __builtin_nan##f("") : bessel(0, ocml::fabs(x)).y; } \
  EXPORT T __ocml_y1_##T(T x) { return x < 0 ? __builtin_nan##f("") : bessel(1, ocml::fabs(x)).y; } \
  EXPORT T __ocml_i0_##T(T x) { return modified_bessel(0, ocml::fabs(x)); }                   \
  EXPORT T __ocml_i1_##T(T x) { return odd_in(x, modified_bessel(1, ocml::fabs(x))); }
FOR_BOTH(SPECIAL)

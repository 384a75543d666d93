// The accuracy of the maths functions, against the host's long double. docs/device-language.md has the same limits.
#include <hip/hip_fp16.h>

#include <cfenv>
#include <cfloat>
#include <cmath>

#include "harness.h"

using Exact = long double;
constexpr int samples = 4096;
const Exact pi = std::acos(-1.0L);

// Evenly spaced in `low..high`, or evenly in the exponent if the range is positive and spans many decades.
template <class Real> std::vector<Real> spread(double low, double high, int seed) {
  std::vector<Real> values;
  for (int i = 0; i < samples; i++) {
    const Exact t = Exact(scramble(i + seed * samples)) / 0x1p64L;
    values.push_back(Real(low > 0 && high / low > 1e4 ? low * std::pow(Exact(high) / low, t) : low + t * (high - low)));
  }
  return values;
}

// Numbers of every class, with many near each other and near the ends of the range.
template <class Real> BOTH Real awkward(unsigned long seed) {
  using Bits = std::conditional_t<sizeof(Real) == 4, unsigned, unsigned long>;
  constexpr int fraction = std::numeric_limits<Real>::digits - 1, top = 2 * std::numeric_limits<Real>::max_exponent - 1;
  const unsigned long random = scramble(seed), choice = scramble(random);
  const int exponents[] = {0, 1, top / 2, top / 2 + 1, top / 2 - int(choice >> 32 & 63), top - 1, top, int(choice >> 40) % top};
  const Bits digits[] = {0, Bits(random), Bits(random), Bits(~0ul)};
  return __builtin_bit_cast(Real, Bits(Bits(choice >> 8) << (sizeof(Real) * 8 - 1) | Bits(exponents[choice % 8]) << fraction |
                                       digits[choice / 8 % 4] % (Bits(1) << fraction)));
}

bool within_limits = true;

// AMD's library gives some zeros the other sign, and loses more digits in the gamma function of a negative number.
#ifdef AMD_COMPILER
constexpr bool has_signed_zeros = false;
constexpr double least_gamma_argument = 0;
#else
constexpr bool has_signed_zeros = true;
constexpr double least_gamma_argument = -30;
#endif

// In units of the last place. Results below `floor` are measured in its units, for functions whose zeros are not special.
template <class Real> Exact error_of(Real got, Exact wanted, Exact floor) {
  if (got == Real(wanted) && std::isinf(got)) return 0;
  if (std::isnan(wanted) || std::isinf(wanted)) return std::isnan(wanted) && std::isnan(got) ? 0 : INFINITY;
  if (wanted == 0 && got == 0 && floor == 0 && has_signed_zeros) return std::signbit(got) == std::signbit(wanted) ? 0 : INFINITY;
  const Exact size = std::max({std::abs(wanted), floor, Exact(std::numeric_limits<Real>::min())});
  const Exact error = std::abs(got - wanted) / std::ldexp(Exact(std::numeric_limits<Real>::epsilon()), std::ilogb(size));
  return std::isnan(error) ? INFINITY : error;
}

// With `is_total`, `exact` is right for all arguments, and the limit is also checked on awkward ones.
template <class Real, class Function>
void measure(const char* name, double limit, double low, double high, Exact floor, bool is_total, Function function,
             Exact (*exact)(Exact, Exact)) {
  auto xs = spread<Real>(low, high, 0), ys = spread<Real>(low, high, 1);
  for (int i = 0; i < samples * is_total; i++) xs.push_back(awkward<Real>(i)), ys.push_back(awkward<Real>(~i));
  const auto got = on_device<Real>(xs.size() / 256, 256, [=, x = upload(xs), y = upload(ys)] __device__(int id) {
    return function(x[id], y[id]);
  });
  Exact worst = 0, at = 0;
  for (int i = 0, misses = 0; i < got.size(); i++) {
    const Exact wanted = exact(xs[i], ys[i]), error = error_of(got[i], wanted, floor);
    if (i < samples && error > worst) worst = error, at = xs[i];
    if (error > limit && misses++ < 4) std::printf("  %s(%a, %a) is %a, not %La\n", name, xs[i], ys[i], got[i], wanted);
    within_limits &= error <= limit;
  }
  std::printf("  %-10s %-6s %6.2Lf ulp (limit %g) at %Lg\n", name, sizeof(Real) == 4 ? "float" : "double", worst, limit, at);
}

#define MEASURE(name, arguments, exact, ...)                                                        \
  measure<float>(#name, __VA_ARGS__, [] __device__(float x, float y) { return name##f arguments; }, \
                 [](Exact x, Exact y) -> Exact { return exact; });                                  \
  measure<double>(#name, __VA_ARGS__, [] __device__(double x, double y) { return name arguments; }, \
                  [](Exact x, Exact y) -> Exact { return exact; })
#define ROW(name, arguments, limit, low, high, floor, exact) MEASURE(name, arguments, exact, limit, low, high, floor, true)
#define UNARY(name, limit, low, high) ROW(name, (x), limit, low, high, 0, name##l(x))
#define BINARY(name, limit, low, high) ROW(name, (x, y), limit, low, high, 0, name##l(x, y))
#define OTHER(name, limit, low, high, exact) ROW(name, (x), limit, low, high, 0, exact)
#define IN_RANGE(name, limit, low, high, exact) MEASURE(name, (x), exact, limit, low, high, 0, false)

// The root of an increasing function.
template <class Function> Exact solve(Function function) {
  Exact low = -40, high = 40;
  for (int i = 0; i < 90; i++) (function((low + high) / 2) < 0 ? low : high) = (low + high) / 2;
  return low;
}

// Its zeros have the sign of x, and those of `cos_pi` are positive.
Exact sin_pi(Exact x) {
  const Exact whole = std::round(x), sine = std::sin(pi * (x - whole)) * (std::fmod(whole, 2) ? -1 : 1);
  return sine == 0 ? std::copysign(0, x) : sine;
}

Exact cos_pi(Exact x) { return sin_pi(0.5L - std::fmod(std::abs(x), 2)) + 0; }

CASE(accuracy) {
  UNARY(sqrt, 0.5, 1e-30, 1e30); UNARY(cbrt, 2, 1e-30, 1e30); BINARY(hypot, 4, 1e-20, 1e20);
  UNARY(sin, 4, -1e4, 1e4); UNARY(cos, 4, 1e-3, 1e30); UNARY(tan, 5, -100, 100);
  UNARY(asin, 4, -1, 1); UNARY(acos, 4, -1, 1); UNARY(atan, 5, -20, 20); BINARY(atan2, 6, -9, 9);
  UNARY(sinh, 4, -20, 20); UNARY(cosh, 4, -20, 20); UNARY(tanh, 5, -5, 5);
  UNARY(asinh, 4, -50, 50); UNARY(acosh, 4, 1, 50); UNARY(atanh, 5, -1, 1);
  UNARY(exp, 3, -80, 80); UNARY(exp2, 3, -120, 120); UNARY(exp10, 3, -30, 30); UNARY(expm1, 3, -3, 3);
  UNARY(log, 3, 1e-30, 1e30); UNARY(log2, 3, 0.1, 9); UNARY(log10, 3, 0.1, 9); UNARY(log1p, 2, -1, 3);
  BINARY(pow, 16, 0.01, 20); UNARY(erf, 16, -4, 4); UNARY(erfc, 16, -3, 9);
  MEASURE(tgamma, (x), tgammal(x), 16, least_gamma_argument, 30, 0, least_gamma_argument < 0);
  ROW(lgamma, (x), 16, 0.01, 50, 1, lgammal(x));
  BINARY(fmod, 0, 1e-9, 1e9); BINARY(remainder, 0, -99, 99); BINARY(fdim, 0.5, -9, 9); UNARY(logb, 0, 1e-40, 1e30);
  UNARY(round, 0, -9, 9); UNARY(rint, 0, -9, 9);
  OTHER(rsqrt, 2, 1e-30, 1e30, 1 / sqrtl(x)); OTHER(rcbrt, 4, 1e-30, 1e30, 1 / cbrtl(x));
  OTHER(sinpi, 4, -9, 9, sin_pi(x)); OTHER(cospi, 4, -9, 9, cos_pi(x));
  ROW(norm3d, (x, y, x), 8, 1e-20, 1e20, 0, hypotl(sqrtl(2) * x, y));
  ROW(rhypot, (x, y), 4, 1e-20, 1e20, 0, 1 / hypotl(x, y));
  ROW(rnorm3d, (x, y, x), 8, 1e-20, 1e20, 0, 1 / hypotl(sqrtl(2) * x, y));
  ROW(rnorm4d, (x, y, x, y), 8, 1e-20, 1e20, 0, 1 / hypotl(sqrtl(2) * x, sqrtl(2) * y));
  IN_RANGE(erfcx, 16, -5, 60, expl(x * x) * erfcl(x));
  IN_RANGE(erfinv, 16, -1, 1, solve([=](Exact root) { return x > 0 ? 1 - x - erfcl(root) : erfcl(-root) - (1 + x); }));
  IN_RANGE(erfcinv, 16, 1e-35, 0.9, solve([=](Exact root) { return x - erfcl(root); }));
  OTHER(normcdf, 16, -12, 5, erfcl(-x / sqrtl(2)) / 2);
  IN_RANGE(normcdfinv, 16, 0.5001, 1, solve([=](Exact root) { return 1 - x - erfcl(root / sqrtl(2)) / 2; }));
  ROW(j0, (x), 8, -40, 40, 1, j0l(x)); ROW(j1, (x), 8, -40, 40, 1, j1l(x));
  ROW(y0, (x), 8, 0.01, 40, 1, y0l(x)); ROW(y1, (x), 8, 1e-12, 40, 1, y1l(x));
  IN_RANGE(cyl_bessel_i0, 16, -40, 40, std::cyl_bessel_il(0, fabsl(x)));
  IN_RANGE(cyl_bessel_i1, 16, 0, 40, std::cyl_bessel_il(1, x));
  EXPECT(within_limits);
}

template <class Real> BOTH unsigned long canonical(Real x) {
  return x != x ? 1 : __builtin_bit_cast(std::conditional_t<sizeof(Real) == 4, unsigned, unsigned long>, x);
}

template <class Real> BOTH unsigned long digest(std::initializer_list<Real> results) {
  unsigned long hash = 0;
  for (Real result : results) hash = scramble(hash + canonical(result));
  return hash;
}

template <class Real, class Function> void expect_rounding(int mode, Function function, int line = __builtin_LINE()) {
  const auto got = on_device<unsigned long>(64, 256, [=] __device__(int id) {
    return function(awkward<Real>(3 * id), awkward<Real>(3 * id + 1), awkward<Real>(3 * id + 2), long(scramble(id)) >> id % 64);
  });
  std::fesetround(mode);
  expect_each(got, [](int id) {
    const volatile Real x = awkward<Real>(3 * id), y = awkward<Real>(3 * id + 1), z = awkward<Real>(3 * id + 2);
    const volatile long whole = long(scramble(id)) >> id % 64;
    return digest<Real>({x + y, x - y, x * y, x / y, std::sqrt(x), std::fma(x, y, z), Real(whole), Real(float(x))});
  }, line);
  std::fesetround(FE_TONEAREST);
}

#define IN_MODE(host, m)                                                                                          \
  expect_rounding<float>(host, [] __device__(float x, float y, float z, long whole) {                             \
    return digest({__fadd_##m(x, y), __fsub_##m(x, y), __fmul_##m(x, y), __fdiv_##m(x, y), __fsqrt_##m(x),        \
                   __fmaf_##m(x, y, z), __ll2float_##m(whole), x});                                               \
  });                                                                                                             \
  expect_rounding<double>(host, [] __device__(double x, double y, double z, long whole) {                         \
    return digest({__dadd_##m(x, y), __dsub_##m(x, y), __dmul_##m(x, y), __ddiv_##m(x, y), __dsqrt_##m(x),        \
                   __fma_##m(x, y, z), __ll2double_##m(whole), double(__double2float_##m(x))});                   \
  })

#ifndef AMD_COMPILER  // It has no other rounding modes, and its `__fsqrt_rn` is not exact.
CASE(rounding_modes) {
  IN_MODE(FE_TONEAREST, rn);
  IN_MODE(FE_TOWARDZERO, rz);
  IN_MODE(FE_UPWARD, ru);
  IN_MODE(FE_DOWNWARD, rd);
}
#endif

template <class Real> BOTH unsigned long parts_and_classes(int id) {
  const Real x = awkward<Real>(id), y = awkward<Real>(~id);
  int exponent;
  Real whole;
  const Real fraction = std::frexp(x, &exponent), rest = std::modf(x, &whole);
  return digest<Real>({fraction, Real(std::isfinite(x) ? exponent : 0), rest, whole, std::ldexp(x, id % 300 - 150),
                       std::nextafter(x, y), std::copysign(x, y), Real(std::fpclassify(x)), Real(x == x ? std::ilogb(x) : 0),
                       Real(std::signbit(x)), Real(std::isnormal(x)), __builtin_elementwise_minimum(x, y)});
}

CASE(classes_and_parts) {
  expect_as_on_host(4096, [](int id) { return parts_and_classes<float>(id) + parts_and_classes<double>(id); });
}

#define EXPECT_ON_DEVICE(...) \
  expect_each(on_device(1, 1, [] __device__(int zero) { return __VA_ARGS__; }), [](int) { return 1; })

CASE(special_values) {
  EXPECT_ON_DEVICE(erfinvf(zero + 1) == INFINITY && isnan(erfinv(zero + 2.0)) && erfcinv(zero + 2.0) == -INFINITY &&
                   erfcinvf(zero + 1) == 0 && normcdfinvf(zero) == -INFINITY && erfcxf(zero + INFINITY) == 0 &&
                   j0f(zero) == 1 && y1(zero + 0.0) == -INFINITY && isnan(y0f(zero - 1)) && isnan(j1f(zero + NAN)));
  EXPECT_ON_DEVICE(__builtin_amdgcn_cosf(zero + 0x1p127f) == 1 && __builtin_amdgcn_fmed3f(zero + 1, 2, NAN) == 1 &&
                   __builtin_amdgcn_fmed3f(zero + NAN, 2, 1) == 1);
  EXPECT_ON_DEVICE(__float2int_rn(zero + 2.5f) == 2 && __float2int_ru(zero - 2.5f) == -2 &&
                   __double2ll_rd(zero - 0.1) == -1 && __saturatef(zero + 3) == 1);
#ifndef AMD_COMPILER  // Its conversions are casts, which are undefined out of range. Its `ilogb` of NaN is not the host's.
  EXPECT_ON_DEVICE(__float2int_rz(zero + 1e20f) == INT_MAX && __float2uint_rn(zero - 5.f) == 0 &&
                   __double2int_rn(zero + NAN) == 0 && ilogbf(zero + NAN) == FP_ILOGBNAN && ilogb(zero + double(NAN)) == FP_ILOGBNAN);
#endif
}

CASE(integer_intrinsics) {
  EXPECT_ON_DEVICE(__clz(zero) == 32 && __clzll(zero + 1) == 63 && __ffs(zero) == 0 && __ffsll(zero + (1ll << 40)) == 41 &&
                   __brev(zero + 6) == 0x60000000 && __popcll(zero - 1ll) == 64 && __fns(zero + 0x5a, 2, 2) == 4 &&
                   __byte_perm(zero + 0x33221100, 0x77665544, 0x7150) == 0x77115500 &&
                   __funnelshift_l(zero + 0x80000000, 1, 33) == 3 && __funnelshift_rc(zero, 9, 40) == 9 &&
                   __bitextract_u32(zero + 0xabcd, 4, 8) == 0xbc);
  EXPECT_ON_DEVICE(__mulhi(zero - 2, 1 << 30) == -1 && __umul64hi(zero - 1ull, ~0ull) == ~1ull &&
                   __mul64hi(zero - 4ll, 1ll << 62) == -1 && __mul24(zero + 0x1ffffff, 5) == -5 &&
                   __hadd(zero + INT_MAX, INT_MAX - 1) == INT_MAX - 1 && __rhadd(zero - 3, 0) == -1 &&
                   __sad(zero - 5, 7, 1) == 13 && amd_mixed_dot(char4(zero - 1, 2, 3, 4), char4(5), 2, false) == 42);
#ifndef AMD_COMPILER  // It shifts by a negative count, and computes only one member.
  EXPECT_ON_DEVICE(__bitextract_u64(zero + 5, 60, 8) == 0x50);
  EXPECT_ON_DEVICE(__hip_hc_add8pk(char4(zero + 127, -1, 2, 3), char4(1)) == char4(-128, 0, 3, 4) &&
                   __hip_hc_sub8pk(char4(zero - 128, 0, 2, 3), char4(1)) == char4(127, -1, 1, 2) &&
                   __hip_hc_mul8pk(char4(zero + 100, -1, 2, 3), char4(3)) == char4(44, -3, 6, 9));
#endif
  EXPECT_ON_DEVICE(amd_mixed_dot(__half2(zero + 1, 2), __half2(3, 5), 4, true) == 17);
}

// Programs compare such values with the host's, whose error is as small.
CASE(double_sine_and_cosine_are_within_one_unit) {
  const auto argument = [](int id) { return id < 64 ? id : id % 2 ? id * 1e5 * M_PI_2 : long(scramble(id)) * 0x1p-40; };
  const auto got = on_device<double2>(64, 64, [=] __device__(int id) { return double2(sin(argument(id)), cos(argument(id))); });
  const auto is_near = [](double x, Exact exact) { return std::abs(x - exact) <= std::ldexp(0.8L, std::ilogb(exact) - 52); };
  for (int id = 1; id < 4096; id++)
    EXPECT(is_near(got[id].x, std::sin(Exact(argument(id)))) && is_near(got[id].y, std::cos(Exact(argument(id)))));
  EXPECT(got[1] == double2(0x1.aed548f090ceep-1, 0x1.14a280fb5068cp-1));
}

// What libclc lacks or gets wrong, and its most used functions again. Its own read tables, which costs a gather on the
// CPU and a trip to memory on a GPU, and some flush subnormal results. The polynomials are Chebyshev fits, highest
// power first.
#include "overload.h"

#define fused __builtin_elementwise_fma
#define as(type, value) __builtin_bit_cast(type, value)
#define POLYNOMIAL(x, ...)                                                    \
  ({                                                                          \
    const __typeof(x) terms[] = {__VA_ARGS__};                                \
    __typeof(x + 0) sum = terms[0];                                           \
    _Pragma("unroll") for (int i = 1; i < sizeof terms / sizeof(x); i++) sum = fused(sum, x, terms[i]); \
    sum;                                                                      \
  })
#define INLINE static inline __attribute__((always_inline))

OPENCL float divide(float x, float y) { return x / y; }
OPENCL double divide(double x, double y) { return x / y; }
OPENCL float recip(float x) { return 1 / x; }
OPENCL double recip(double x) { return 1 / x; }

// Adding these rounds to an integer, which then stands in the low bits of the sum.
static const float ROUNDER_F = 0x1.8p23f;
static const double ROUNDER = 0x1.8p52;
static const float LN2_F = 0x1.62e430p-1f, LN2_REST_F = -0x1.05c610p-29f;
static const double LN2 = 0x1.62e42fefa39efp-1, LN2_REST = 0x1.abc9e3b39803fp-56;

// NaN passes through.
#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))

// p 2^k. The power goes on in two steps, so that a subnormal result is rounded once.
INLINE float scaled_f(float p, float rounded_k) {
  const int k = as(unsigned, rounded_k) - as(unsigned, ROUNDER_F), half = k >> 1;
  return p * as(float, (half + 127u) << 23) * as(float, (k - half + 127u) << 23);
}

// e^r 2^k for |r| <= ln 2 / 2.
INLINE float scaled_exp_f(float r, float rounded_k) {
  return scaled_f(POLYNOMIAL(r, 0x1.6d119ap-10f, 0x1.120c00p-7f, 0x1.555518p-5f, 0x1.5554dcp-3f, 0.5f, 1, 1), rounded_k);
}

OPENCL float exp(float x) {
  x = CLAMP(x, -105.0f, 89.0f);
  const float rounded = fused(x, 0x1.715476p0f, ROUNDER_F), k = rounded - ROUNDER_F;
  return scaled_exp_f(fused(k, -LN2_REST_F, fused(k, -LN2_F, x)), rounded);
}

OPENCL float exp2(float x) {
  x = CLAMP(x, -152.0f, 129.0f);
  const float rounded = x + ROUNDER_F, rest = x - (rounded - ROUNDER_F);
  return scaled_exp_f(fused(rest, LN2_F, rest * LN2_REST_F), rounded);
}

OPENCL float exp10(float x) {
  x = CLAMP(x, -46.0f, 39.0f);
  const float rounded = fused(x, 0x1.a934f0p1f, ROUNDER_F), k = rounded - ROUNDER_F;
  const float high = x * 0x1.26bb1cp1f, low = fused(x, -0x1.12aabap-25f, fused(x, 0x1.26bb1cp1f, -high));
  return scaled_exp_f(fused(k, -LN2_F, high) + fused(k, -LN2_REST_F, low), rounded);
}

// e^(x + rest) times a factor near 1, for a small `rest` and x in the range of `exp`.
INLINE double scaled_exp(double x, double rest, double factor) {
  const double rounded = fused(x, 0x1.71547652b82fep0, ROUNDER), whole = rounded - ROUNDER;
  const double r = fused(whole, -LN2_REST, fused(whole, -LN2, x)) + rest;
  const double p = POLYNOMIAL(r, 0x1.af3924be99a57p-26, 0x1.2891e963ab1f9p-22, 0x1.71de0d7a972efp-19,
                              0x1.a019b8b8f8697p-16, 0x1.a01a01a7d176dp-13, 0x1.6c16c178a18c1p-10, 0x1.11111111109a2p-7,
                              0x1.5555555553d2bp-5, 0x1.5555555555556p-3, 0x1.0000000000001p-1, 1, 1);
  const int k = as(unsigned long, rounded), half = k >> 1;
  return p * factor * as(double, (half + 1023ul) << 52) * as(double, (k - (unsigned long)half + 1023) << 52);
}

OPENCL double exp(double x) { return scaled_exp(CLAMP(x, -746.0, 710.0), -0.0, 1); }

// Splits x into 2^exponent (1 + f), with |f| <= 1/3, and gives log(1 + f) - f.
INLINE float log_parts_f(float x, float* exponent, float* f) {
  const _Bool is_tiny = x < 0x1p-126f;
  const unsigned bits = as(unsigned, is_tiny ? x * 0x1p23f : x), power = (bits - as(unsigned, 2.0f / 3)) & 0xff800000;
  *exponent = fused((float)(int)power, 0x1p-23f, is_tiny ? -23.0f : 0.0f);
  const float m = *f = as(float, bits - power) - 1;
  return m * POLYNOMIAL(m, -0x1.fcd036p-4f, 0x1.1990bcp-3f, -0x1.f75896p-4f, 0x1.1fdcf0p-3f, -0x1.557832p-3f,
                        0x1.99bf86p-3f, -0x1.ffffb6p-3f, 0x1.55552cp-2f, -0.5f);
}

// Negative numbers, infinity and NaN have the highest bits. The product makes NaN of all but infinity.
#define LOG_EDGES(type, word)                                                                          \
  INLINE type log_edges_##type(type x, type result) {                                                  \
    const type infinity = __builtin_inf(), special = fused(x, infinity, infinity);                     \
    const type unless_zero = as(word, x) < as(word, infinity) ? result : special;                      \
    return x == 0 ? -infinity : unless_zero;                                                           \
  }
LOG_EDGES(float, unsigned)
LOG_EDGES(double, unsigned long)

OPENCL float log(float x) {
  float exponent, f;
  const float slope = log_parts_f(x, &exponent, &f);
  return log_edges_float(x, fused(exponent, LN2_F, fused(slope, f, f)));
}

OPENCL float log2(float x) {
  float exponent, f;
  const float high = 0x1.715476p0f, tail = fused(log_parts_f(x, &exponent, &f), high, 0x1.4ae0c0p-26f) * f;
  const float head = fused(f, high, exponent);
  return log_edges_float(x, head + (fused(f, high, exponent - head) + tail));
}

OPENCL double log(double x) {
  const _Bool is_tiny = x < 0x1p-1022;
  const unsigned long bits = as(unsigned long, is_tiny ? x * 0x1p52 : x);
  const int power = (int)((bits >> 32) - 0x3fe6a09e) >> 20;
  const double exponent = power - (is_tiny ? 52 : 0), f = as(double, bits - ((unsigned long)power << 52)) - 1;
  // log(1 + f) = 2 atanh(s), and 2s = f - sf.
  const double s = f / (2 + f), z = s * s;
  const double tail = z * POLYNOMIAL(z, 0x1.2b5b5fb2eac92p-3, 0x1.39fe208c33457p-3, 0x1.7462b69705382p-3,
                                     0x1.c71c62debf86bp-3, 0x1.2492492df6947p-2, 0x1.99999999952b2p-2, 0x1.5555555555558p-1);
  return log_edges_double(x, fused(exponent, LN2, f + fused(s, tail - f, exponent * LN2_REST)));
}

float general_pow(float, float) __asm__("libclc._Z3powff");
__attribute__((cold, const, noinline)) static float unusual_pow(float x, float y) { return general_pow(x, y); }

// ln 2 in two parts, of which the first has so few digits that its product with an exponent is exact.
static const float LN2_SHORT = 0x1.62e4p-1f, LN2_SHORT_REST = 0x1.7f7d1cp-20f;

// log(x) as the sum of two floats, for a normal x. With x = 2^k (1 + f) and s = f / (2 + f), it is k ln 2 + 2 atanh(s).
INLINE float wide_log(float x, float* rest) {
  const unsigned power = (as(unsigned, x) - 0x3f3504f3) & 0xff800000;
  const float k = (float)(int)power * 0x1p-23f, f = as(float, as(unsigned, x) - power) - 1, sum = 2 + f;
  const float guess = POLYNOMIAL(f, 0.1169f, -0.2538f, 0.5003f), miss = fused(-guess, sum, 1.0f);
  const float inverse = fused(fused(miss, miss, miss), guess, guess), s = f * inverse;
  const float s_rest = fused(-s, f, fused(-2.0f, s, f)) * inverse, square = s * s, cube = square * s;
  const float cube_rest = fused(3 * square, s_rest, fused(fused(s, s, -square), s, fused(square, s, -cube)));
  const float third = 2.0f / 3, more = POLYNOMIAL(square, 2.0f / 11, 2.0f / 9, 2.0f / 7, 0.4f, -0x1.555556p-26f);
  const float tail = cube * third, tail_rest = fused(cube_rest, third + more, fused(cube, more, fused(cube, third, -tail)));
  const float part = fused(2.0f, s, tail), part_rest = fused(2.0f, s, -part) + tail + fused(2.0f, s_rest, tail_rest);
  const float whole = fused(k, LN2_SHORT, part);
  return *rest = fused(k, LN2_SHORT, -whole) + part + fused(k, LN2_SHORT_REST, part_rest), whole;
}

// Little more than the last rounding is lost, so a power that a float can hold is exact.
OPENCL float pow(float x, float y) {
  const float size = __builtin_fabsf(x);
  const _Bool is_usual = size >= 0x1p-126f & size < __builtin_inff() & __builtin_fabsf(y) < 0x1p22f;
  const float whole_y = y + ROUNDER_F;
  if (!(is_usual & (x > 0 | whole_y - ROUNDER_F == y))) return unusual_pow(x, y);
  float log_rest;
  const float logarithm = wide_log(size, &log_rest), product = y * logarithm, w = CLAMP(product, -105.0f, 90.0f);
  const float w_rest = w == product ? fused(y, log_rest, fused(y, logarithm, -product)) : 0;
  const float rounded = fused(w + w_rest, 0x1.715476p0f, ROUNDER_F), k = rounded - ROUNDER_F;
  const float high = fused(k, -LN2_SHORT, w), low = fused(k, -LN2_SHORT_REST, w_rest), r = high + low, head = 1 + r;
  const float bend = POLYNOMIAL(r, 1.0f / 40320, 1.0f / 5040, 1.0f / 720, 1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f);
  const float power = scaled_f(head + (1 - head + r + fused(r * r, bend, (high - r + low) * head)), rounded);
  return as(float, as(unsigned, power) | (as(unsigned, x) & as(unsigned, whole_y) << 31));
}

// With |x| = 8^k m and m in [1, 8), Newton's steps bring r to m^(-1/3): first as a float, then as a double. The root is m r r,
// and a last step with its exact remainder corrects it.
OPENCL double cbrt(double x) {
  const _Bool is_tiny = __builtin_fabs(x) < 0x1p-1022;
  const unsigned long bits = as(unsigned long, __builtin_fabs(is_tiny ? x * 0x1p54 : x));
  const unsigned long third = (unsigned)(bits >> 52) / 3;
  const double m = as(double, bits - ((3 * third - 1023) << 52));
  float guess = as(float, 0x54a21d2a - as(unsigned, (float)m) / 3);
  for (int step = 0; step < 3; step++) guess = fused(fused(guess * guess, guess * -(float)m, 1.0f), guess * (1.0f / 3), guess);
  const double r = guess, slope = r * r * (1.0 / 3), near = m * r * r, nearer = fused(fused(near * near, -near, m), slope, near);
  const double square = nearer * nearer, remainder = fused(fused(nearer, nearer, -square), -nearer, fused(square, -nearer, m));
  const double root = as(double, as(unsigned long, fused(remainder, slope, nearer)) + ((third - (is_tiny ? 359 : 341)) << 52));
  return (x != 0 & bits < 0x7fful << 52) ? __builtin_copysign(root, x) : x + x;
}

float far_sincos(float, float*) __asm__("libclc._Z6sincosfPf");

// Past this, three floats of pi / 2 are too few.
static const float FAR = 0x1p15f;

// x - k pi / 2, with k in the low bits of `turns`.
INLINE float reduce(float x, unsigned* turns) {
  const float rounded = fused(x, 0x1.45f306p-1f, ROUNDER_F), k = rounded - ROUNDER_F;
  *turns = as(unsigned, rounded);
  return fused(k, 0x1.ee59dap-50f, fused(k, 0x1.777a5cp-25f, fused(k, -0x1.921fb6p0f, x)));
}

// sin(r + turns pi / 2)
INLINE float turned_sin(float r, unsigned turns) {
  const float z = r * r;
  const float sine = fused(POLYNOMIAL(z, -0x1.9aace0p-13f, 0x1.110bf2p-7f, -0x1.555552p-3f), r * z, r);
  const float cosine = POLYNOMIAL(z, 0x1.9a5072p-16f, -0x1.6c0da8p-10f, 0x1.55554cp-5f, -0.5f, 1);
  return as(float, as(unsigned, turns & 1 ? cosine : sine) ^ (turns & 2) << 30);
}

typedef float Pair __attribute__((ext_vector_type(2)));

__attribute__((cold, const, noinline)) static Pair far_pair(float x) {
  float cosine, sine = far_sincos(x, &cosine);
  return (Pair){sine, cosine};
}

// The test comes last, so that `sin` and `cos` of one number share all the rest.
INLINE Pair sine_and_cosine(float x) {
  unsigned turns;
  const float r = reduce(x, &turns), sine = turned_sin(r, turns);
  Pair both = {x == 0 ? x : sine, turned_sin(r, turns + 1)};
  if (__builtin_fabsf(x) > FAR) both = far_pair(x);
  return both;
}

OPENCL float sin(float x) { return sine_and_cosine(x).x; }
OPENCL float cos(float x) { return sine_and_cosine(x).y; }

OPENCL float sincos(float x, float* cosine) {
  const Pair both = sine_and_cosine(x);
  return *cosine = both.y, both.x;
}

double far_sincos_d(double, double*) __asm__("libclc._Z6sincosdPd");

typedef double PairD __attribute__((ext_vector_type(2)));

__attribute__((cold, const, noinline)) static PairD far_pair_d(double x) {
  double cosine, sine = far_sincos_d(x, &cosine);
  return (PairD){sine, cosine};
}

// x - k pi / 2 is kept as r + rest, which holds the error below one unit. The polynomials are Taylor's.
INLINE PairD sine_and_cosine_d(double x) {
  const double rounded = fused(x, 0x1.45f306dc9c883p-1, ROUNDER), k = rounded - ROUNDER, second = -0x1.1a62633145c07p-54;
  const double a = fused(k, -0x1.921fb54442d18p0, x), b = k * second, r = a + b, b_in_r = r - a;
  const double rest = (a - (r - b_in_r)) + (b - b_in_r) + fused(k, 0x1.f1976b7ed8fbcp-110, fused(k, second, -b));
  const double z = r * r, head = 1 - z / 2;
  const double odd = POLYNOMIAL(z, 1 / 355687428096000.0, -1 / 1307674368000.0, 1 / 6227020800.0, -1 / 39916800.0,
                                1 / 362880.0, -1 / 5040.0, 1 / 120.0, -1 / 6.0);
  const double even = POLYNOMIAL(z, 1 / 20922789888000.0, -1 / 87178291200.0, 1 / 479001600.0, -1 / 3628800.0,
                                 1 / 40320.0, -1 / 720.0, 1 / 24.0);
  const double sine = r + fused(odd, r * z, rest * head);
  const double cosine = head + fused(even, z * z, fused(-r, rest, fused(r, -r / 2, 1 - head)));
  const unsigned long turns = as(unsigned long, rounded);
  const double sin_x = as(double, as(unsigned long, turns & 1 ? cosine : sine) ^ (turns & 2) << 62);
  PairD both = {x == 0 ? x : sin_x, as(double, as(unsigned long, turns & 1 ? sine : cosine) ^ ((turns + 1) & 2) << 62)};
  if (__builtin_fabs(x) > 0x1p30) both = far_pair_d(x);
  return both;
}

OPENCL double sin(double x) { return sine_and_cosine_d(x).x; }
OPENCL double cos(double x) { return sine_and_cosine_d(x).y; }

OPENCL double sincos(double x, double* cosine) {
  const PairD both = sine_and_cosine_d(x);
  return *cosine = both.y, both.x;
}

// Shepherd and Laframboise's form: (1 + 2a) e^(a a) erfc(a) is nearly constant in (a - 4) / (a + 4).
OPENCL double erfc(double x) {
  const double magnitude = __builtin_fabs(x), a = magnitude > 27.3 ? 27.3 : magnitude;
  // One division gives both quotients, and a step with the remainder corrects each.
  const double inverse = 1 / ((a + 4) * fused(a, 2.0, 1.0)), over_sum = inverse * fused(a, 2.0, 1.0), over_odd = inverse * (a + 4);
  double q = (a - 4) * over_sum;
  q = fused(fused(q, -a, fused(q + 1, -4.0, a)), over_sum, q);
  const double p = POLYNOMIAL(q, -0x1.2f9d9b7819882p-27, -0x1.3dfde84f0766bp-27, 0x1.b54a11de8725fp-24,
                              0x1.f5420c2325fccp-25, -0x1.b7b899d221427p-21, 0x1.4d4bbf384de32p-22, 0x1.7f018145e4eb6p-18,
                              -0x1.78e4dc9d4feb8p-17, -0x1.995867df53697p-16, 0x1.3be292f7da3ddp-13, -0x1.a1df11616cd9ep-13,
                              -0x1.8d4abf232f470p-11, 0x1.49c67246d5bd0p-8, -0x1.096238569f920p-6, 0x1.3079edf7beaf8p-5,
                              -0x1.0fb06dff598e8p-4, 0x1.7fee004e07010p-4, -0x1.9ddb23c3dc28ap-4, 0x1.16ecefcfa58bbp-4,
                              0x1.f7f5df66fb905p-7, -0x1.1df1ad154a293p-3, 0x1.dd2c8b74febf8p-3);
  double scaled = fused(p, over_odd, over_odd);
  scaled = fused(fused(scaled, -2 * a, 1.0) - scaled + p, over_odd, scaled);
  const double square = a * a, tail = scaled_exp(-square, fused(a, -a, square), scaled);
  return x < 0 ? 2 - tail : tail;
}

// libclc's forms of these for `float` flush subnormal numbers, so those go through `double`.
float flushing_erfc(float) __asm__("libclc._Z4erfcf");
float flushing_fmod(float, float) __asm__("libclc._Z4fmodff");
float flushing_remquo(float, float, int*) __asm__("libclc._Z6remquoffPi");
OPENCL double fmod(double, double);
OPENCL double remquo(double, double, int*);

// Whether a remainder can be subnormal.
INLINE _Bool are_small(float x, float y) { return __builtin_fminf(__builtin_fabsf(x), __builtin_fabsf(y)) < 0x1p-100f; }

OPENCL float erfc(float x) { return x > 9 ? erfc((double)x) : flushing_erfc(x); }
OPENCL float fmod(float x, float y) { return are_small(x, y) ? fmod((double)x, (double)y) : flushing_fmod(x, y); }

OPENCL float remquo(float x, float y, int* quotient) {
  return are_small(x, y) ? remquo((double)x, (double)y, quotient) : flushing_remquo(x, y, quotient);
}

OPENCL float remainder(float x, float y) {
  int quotient;
  return remquo(x, y, &quotient);
}

// libclc's forms of these for `double` lose the sign of zero.
#define KEEPS_ZERO(name, mangled)                            \
  double unsigned_##name(double) __asm__("libclc." mangled); \
  OPENCL double name(double x) {                             \
    const double result = unsigned_##name(x);                \
    return x == 0 ? x : result;                              \
  }
KEEPS_ZERO(tan, "_Z3tand")
KEEPS_ZERO(asin, "_Z4asind")
KEEPS_ZERO(atan, "_Z4atand")
KEEPS_ZERO(erf, "_Z3erfd")
KEEPS_ZERO(expm1, "_Z5expm1d")

// These index a table with the argument, whatever it is. Past 711 the result is infinite.
#define WITHIN_TABLE(name, mangled)                                                                \
  double tabled_##name(double) __asm__("libclc." mangled);                                         \
  OPENCL double name(double x) {                                                                   \
    const double result = tabled_##name(__builtin_fabs(x) < 711 ? x : __builtin_copysign(711, x)); \
    return x != x ? x : result;                                                                    \
  }
WITHIN_TABLE(sinh, "_Z4sinhd")
WITHIN_TABLE(cosh, "_Z4coshd")

// Its product of y and the logarithm overflows. From 2^64 on, each y is even and gives 0, 1 or infinity.
double bounded_pow(double, double) __asm__("libclc._Z3powdd");
OPENCL double pow(double x, double y) { return bounded_pow(x, CLAMP(y, -0x1p64, 0x1p64)); }

// Its reflection underflows for a tiny negative number, whose result is that of its magnitude.
float reflecting_lgamma(float) __asm__("libclc._Z6lgammaf");
OPENCL float lgamma(float x) { return reflecting_lgamma(x > -0x1p-40f || x == -__builtin_inff() ? __builtin_fabsf(x) : x); }

// Its zeros at whole and half numbers have other signs than IEEE 754 gives them.
#define SIGNED_ZEROS(type, letter)                                       \
  type unsigned_sinpi_##letter(type) __asm__("libclc._Z5sinpi" #letter); \
  type unsigned_cospi_##letter(type) __asm__("libclc._Z5cospi" #letter); \
  OPENCL type sinpi(type x) {                                            \
    const type result = unsigned_sinpi_##letter(x);                      \
    return result == 0 ? x * 0 : result;                                 \
  }                                                                      \
  OPENCL type cospi(type x) { return unsigned_cospi_##letter(x) + 0; }
SIGNED_ZEROS(float, f)
SIGNED_ZEROS(double, d)

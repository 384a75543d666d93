// Divisions of every size, whole and step by step. In exact mode, the whole ones go through each step too.
#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "check.h"

template <class T> struct Case { T numerator, denominator, quotient, scaled, unfixed, fixed, rough, rough_fixed; bool is_skewed; };

#define STEP(name, ...) \
  (sizeof(T) == 4 ? T(__builtin_amdgcn_##name##f(__VA_ARGS__)) : T(__builtin_amdgcn_##name(__VA_ARGS__)))

template <class T> __global__ void divide(Case<T>* cases) {
  Case<T>& it = cases[blockIdx.x * blockDim.x + threadIdx.x];
  bool is_skewed;
  it.quotient = it.numerator / it.denominator;
  const T below = STEP(div_scale, it.numerator, it.denominator, false, &is_skewed);
  const T above = STEP(div_scale, it.numerator, it.denominator, true, &is_skewed);
  const T inverse = 1 / below, guess = above * inverse;
  it.unfixed = STEP(div_fmas, __builtin_fma(-below, guess, above), inverse, guess, is_skewed);
  it.scaled = above, it.is_skewed = is_skewed;
  it.fixed = STEP(div_fixup, T(42), it.denominator, it.numerator);
  // A sequence that lacks steps has no right to the correctly rounded quotient.
  const T rough = STEP(div_fmas, __builtin_fma(-below, guess / 2, above), inverse / 2, guess / 2, is_skewed);
  it.rough_fixed = STEP(div_fixup, rough, it.denominator, it.numerator), it.rough = rough;
}

template <class T> bool is_same(T a, T b) { return std::isnan(a) ? std::isnan(b) : std::memcmp(&a, &b, sizeof a) == 0; }

template <class T> void check() {
  using Limits = std::numeric_limits<T>;
  const T edges[] = {0, -T(0), 1, -3, Limits::min(), Limits::denorm_min(), Limits::max(), -Limits::infinity(), Limits::quiet_NaN()};
  std::vector<Case<T>> cases;
  for (T numerator : edges)
    for (T denominator : edges) cases.push_back({numerator, denominator});
  std::mt19937_64 random(1);
  auto any = [&] {
    const auto bits = random();
    T value;
    return std::memcpy(&value, &bits, sizeof value), value;
  };
  while (cases.size() < 1 << 17) {
    // Half of the quotients are subnormal, or nearly so.
    const T denominator = any(), small = std::ldexp(1 + T(random() >> 11) * T(0x1p-53), Limits::min_exponent - int(random() % Limits::digits));
    cases.push_back({cases.size() % 2 ? any() : std::nextafter(denominator * small, T(0)), denominator});
  }
  Case<T>* memory = device_zeros<Case<T>>(cases.size());
  OK(hipMemcpy(memory, cases.data(), cases.size() * sizeof *memory, hipMemcpyHostToDevice));
  divide<<<cases.size() / 256, 256>>>(memory);
  for (const Case<T>& it : download(memory, cases.size())) {
    const T right = it.numerator / it.denominator;
    EXPECT(is_same(it.quotient, right));
    if (std::isnormal(right)) {
      EXPECT(std::abs(it.unfixed / right - 1) <= Limits::epsilon());
      EXPECT(it.fixed == std::copysign(T(42), right));
      EXPECT(it.rough_fixed == it.rough);
    }
    if (std::abs(std::ilogb(it.numerator) / 40) + std::abs(std::ilogb(it.denominator) / 40) == 0)
      EXPECT(it.scaled == it.numerator && !it.is_skewed);
  }
}

int main() {
  check<float>();
  check<double>();
}

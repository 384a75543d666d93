// With -fgpu-flush-denormals-to-zero, arithmetic on floats takes and gives no subnormal number.
#include <cmath>

#include "harness.h"

constexpr float tiny = 0x1p-130f, small = 0x1p-126f;

// `kept` is the result with subnormal numbers.
template <class Function> void expect(Function function, float kept, float flushed, int line = __builtin_LINE()) {
  const auto bits = [](float value) { return __builtin_bit_cast(unsigned, value); };
  const auto got = on_device<float>(1, 1, [=] __device__(int) { return function(opaque(tiny), opaque(small)); });
  expect_each(std::vector{bits(got[0])}, [=](int) { return bits(FLUSHES ? flushed : kept); }, line);
}

#define OF(expression) [] __device__(float t, float s) -> float { return expression; }

__device__ __attribute__((noinline)) float halved(float value) { return value / 2; }

CASE(results) {
  expect(OF(s * 0.5f), 0x1p-127f, 0);
  expect(OF(s * -0.5f), -0x1p-127f, -0.f);
  expect(OF(halved(s)), 0x1p-127f, 0);
  expect(OF(1.5f * s - s), 0x1p-127f, 0);
  expect(OF(ldexpf(s, -2)), 0x1p-128f, 0);
  expect(OF(__fmul_rz(s, 0.25f)), 0x1p-128f, 0);
  expect(OF(small * opaque(1) / 4), 0x1p-128f, 0);
  expect(OF((make_float2(s, s) * 0.5f).y), 0x1p-127f, 0);
}

CASE(operands) {
  expect(OF(t * 0x1p100f), 0x1p-30f, 0);
  expect(OF(t + s), 0x1.1p-126f, small);
  expect(OF(fmaf(t, 0x1p100f, 0x1p-30f)), 0x1p-29f, 0x1p-30f);
  expect(OF(sqrtf(t)), 0x1p-65f, 0);
  expect(OF(t > 0), 1, 0);
  expect(OF(ceilf(t)), 1, 0);
}

CASE(bits_stay) {
  expect(OF(-t), -tiny, -tiny);
  expect(OF(fabsf(-t)), tiny, tiny);
  expect(OF(s > 0 ? t : s), tiny, tiny);
  expect(OF(s * 1.5f), 0x1.8p-126f, 0x1.8p-126f);
}

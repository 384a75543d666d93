// gfx115x computes with floats in its scalar unit, where they are the same in all lanes.
#include <cmath>
#include <cstring>

#include "check.h"

struct Results { unsigned tests; float floats[11]; int integers[2]; };

template <class T> __host__ __device__ unsigned tests(T a, T b) {
  const bool all[] = {a < b, a <= b, a == b, a != b, a > b, a >= b, !(a < b), !(a >= b), a != a || b != b, a < b || a > b};
  unsigned bits = 0;
  for (bool holds : all) bits = holds ? 2 * bits + 1 : 2 * bits;
  return bits;
}

// The host's compiler has no arithmetic on halves without a library, and these values are exact in either type.
#ifdef __HIP_DEVICE_COMPILE__
using Half = _Float16;
#else
using Half = float;
#endif

__host__ __device__ Results compute(float a, float b, float c, int n) {
  return {tests(a, b) << 16 | tests(Half(a), Half(b)),
          {c + b, c - b, c * b, __builtin_fmaf(c, b, 0.75f), __builtin_floorf(c), __builtin_ceilf(c), __builtin_truncf(c),
           __builtin_rintf(c), float(n), float(unsigned(n)), float(Half(c) * Half(b) + Half(b))},
          {int(c), int(unsigned(b * b))}};
}

__global__ void kernel(Results* results, float a, float b, float c, int n) { *results = compute(a, b, c, n); }

int main() {
  Results* results = device_zeros<Results>(1);
  for (float a : {-2.f, -1.5f, 1.f, 2.5f, -0.f, NAN})
    for (float b : {-3.f, -1.5f, 0.f, 1.f}) {
      // The bits of a NaN result would be open.
      const float c = a == a ? a : 0;
      kernel<<<1, 1>>>(results, a, b, c, -7);
      const Results expected = compute(a, b, c, -7), got = download(results, 1)[0];
      EXPECT(std::memcmp(&expected, &got, sizeof got) == 0);
    }
}

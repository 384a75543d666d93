// Half precision, bfloat16, complex numbers and the vector types.
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_fp16.h>
#include <hip/hip_math_constants.h>

#include "harness.h"

BOTH unsigned long digest(std::initializer_list<float> results) {
  unsigned long hash = 0;
  for (float result : results) hash = scramble(hash + (result != result ? 1 : __builtin_bit_cast(unsigned, result)));
  return hash;
}

// The host's conversions are our own integer code, and the device's are the hardware's.
CASE(every_half_agrees_with_the_host) {
  expect_as_on_host(65536, [](int id) {
    const __half a = __ushort_as_half(id), b = __ushort_as_half(scramble(id)), c = __ushort_as_half(scramble(~id));
    const float between = __builtin_bit_cast(float, __builtin_bit_cast(unsigned, float(a)) ^ unsigned(id * 0x400 % 0x2000));
    const __half2 pair = __hmul2_sat(__half2(a, b), __half2(c, a));
    return digest({a, a + b, a * b, a / b, __hfma(a, b, c), hsqrt(a), hrint(a), __half(between), __half(id - 30000),
                   __float2half_rz(between), __float2half_ru(between), __half(double(between) * 1.0000000001),
                   float(__half2int_rd(a)), float(a < b), float(__hgeu(a, b)), pair.x, pair.y});
  });
}

static_assert(std::is_assignable_v<__half, volatile __half_raw&&> && std::is_assignable_v<volatile __half&, __half>);

CASE(half_values) {
  const auto got = on_device<float>(1, 8, [] __device__(int id) -> float {
    const __half results[] = {__half(2049), __int2half_ru(2049), __float2half_rz(1e9f), __float2half_rd(-1e9f),
                              __float2half_ru(1e-20f), __half(2049.0000001), hexp2(__half(3.f)),
                              __shfl_xor(__half2(id, -id), 1).data.y};
    return results[id];
  });
  const float expected[] = {2048, 2050, 65504, -HIP_INF_F, 0x1p-24f, 2050, 8, -6};
  expect_each(got, [&](int id) { return expected[id]; });
}

CASE(bfloat_types_agree_with_the_native_one) {
  const auto same = on_device(256, 256, [] __device__(int id) {
    const float x = __uint_as_float(scramble(id)), y = x * 0.37f + 1;
    const __hip_bfloat16 a = x, b = y;
    const __bf16 c = x, d = y;
    const hip_bfloat16 e(x), f(y);
    const unsigned long native = digest({c, __bf16(c + d), __bf16(c * d), __bf16(id), float(c < d)});
    return digest({a, a + b, a * b, __hip_bfloat16(id), float(a < b)}) == native &&
           digest({e, e + f, e * f, hip_bfloat16(id), float(e < f)}) == native;
  });
  expect_each(same, [](int) { return 1; });
  EXPECT(float(__hip_bfloat16(257)) == 256 && float(__hip_bfloat16(259)) == 260);
  EXPECT(float(__hip_bfloat16((1l << 40) + (1l << 32) + 1)) == 0x1.02p40f);
}

CASE(small_float_atomics) {
  __half2* pair = device_zeros<__half2>(1);
  __hip_bfloat16* cells = device_zeros<__hip_bfloat16>(2);
  on_device(1, 128, [=] __device__(int id) { return atomicAdd(pair, __half2(1, -2)), unsafeAtomicAdd(cells + id % 2, 1), 0; });
  EXPECT(download(pair, 1)[0] == __half2(128, -256));
  for (float cell : download(cells, 2)) EXPECT(cell == 64);
}

CASE(complex_numbers) {
  const auto got = on_device<double>(1, 1, [] __device__(int zero) {
    const hipComplex a = make_hipComplex(zero + 1, 2), b = make_hipComplex(3, 4);
    const hipDoubleComplex c = hipComplexFloatToDouble(hipCdivf(hipCfmaf(a, b, b), b));
    return hipCreal(c) + 10 * hipCimag(hipConj(c)) + 100 * hipCabsf(b);
  });
  EXPECT(got[0] == 482);
}

static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && alignof(double4) == 32 && alignof(char2) == 2);
static_assert(std::is_trivial_v<int4> && std::is_standard_layout_v<int4>);

// A program's own operator is preferred to ours.
BOTH float2 operator+(float2 a, float2 b) { return make_float2(a.x + b.x, 0); }

CASE(vector_operators) {
  const auto got = on_device(1, 1, [] __device__(int zero) {
    int4 v = (make_int4(zero, 1, 2, 3) * 2 + int4(1)) % 4;
    v <<= 2;
    v++;
    float3 f = 6.f / float3{1, 2, 3};
    f -= float3(1, 1, 1);
    return v == int4(5, 13, 5, 13) && -f == float3(-5, -2, -1) && ~uchar2(1, 2) == uchar2(254, 253) &&
           (float2(1, 1) + float2(2, 2)).y == 0;
  });
  EXPECT(got[0]);
  const hipChannelFormatDesc format = hipCreateChannelDesc<ushort2>();
  EXPECT(format.y == 16 && format.z == 0 && format.f == hipChannelFormatKindUnsigned);
}

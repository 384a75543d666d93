// Half precision, bfloat16, 8-bit floats, complex numbers and the vector types.
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#include <hip/hip_math_constants.h>

#include <tuple>

#include "harness.h"

BOTH unsigned long digest(std::initializer_list<float> results) {
  unsigned long hash = 0;
  for (float result : results) hash = scramble(hash + (result != result ? 1 : __builtin_bit_cast(unsigned, result)));
  return hash;
}

#ifndef AMD_COMPILER  // It has few of these functions on the host.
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
#endif

static_assert(std::is_assignable_v<__half, volatile __half_raw&&> && std::is_assignable_v<volatile __half&, __half>);

CASE(half_values) {
  const auto got = on_device<float>(1, 8, [] __device__(int id) -> float {
    const __half results[] = {__half(2049), __float2half_ru(2049), __float2half_rz(1e9f), __float2half_rd(-1e9f),
                              __float2half_ru(1e-20f), __half(2049.0000001), hexp2(__clamp_01(3) * __half(3)),
                              __shfl_xor(__half2(id, -id), 1).data.y};
    return results[id];
  });
  const float expected[] = {2048, 2050, 65504, -INFINITY, 0x1p-24f, 2050, 8, -6};
  expect_each(got, [&](int id) { return expected[id]; });
#ifndef AMD_COMPILER  // It ignores the direction.
  EXPECT(on_device<float>(1, 1, [] __device__(int zero) -> float { return __int2half_ru(zero + 2049); })[0] == 2050);
#endif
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
#ifndef AMD_COMPILER  // ROCm 6 lacks this constructor.
  EXPECT(float(__hip_bfloat16((1l << 40) + (1l << 32) + 1)) == 0x1.02p40f);
#endif
}

#ifndef AMD_COMPILER  // This is about our headers.
// AMD's headers lack these, so programs bring their own.
__device__ __hip_bfloat162 __float2bfloat162_rn(float) { return {1, 0}; }
__device__ __hip_bfloat162 make_bfloat162(__hip_bfloat16, __hip_bfloat16) { return {2, 0}; }
static BOTH __hip_bfloat16 __short2bfloat16_ru(short) { return 4; }
BOTH __half2 __hmax2(const __half2, const __half2) { return {8, 0}; }

CASE(a_program_may_define_what_only_cuda_has) {
  const auto got = on_device<float>(1, 1, [] __device__(int) {
    const __hip_bfloat16 sum = __float2bfloat162_rn(0).x + make_bfloat162(0, 0).x + __short2bfloat16_ru(0);
    return float(sum) + float(__hmax2(__half2(0, 0), __half2(0, 0)).x) + float(__floats2bfloat162_rn(16, 0).x);
  });
  EXPECT(got[0] == 31);
  // What AMD has stays a plain function, which can be passed on.
  const auto [narrow, round, from_double] = std::tuple(&__float2half_rn, &__half2int_rn, &__double2bfloat16);
  EXPECT(round(narrow(2.5f)) == 2 && float(from_double(3)) == 3);
}
#endif

#ifndef AMD_COMPILER  // It rounds to a `float` first.
CASE(an_integer_is_rounded_to_bfloat_once) {
  // Just below a tie, the tie, and just above it, at each size and with each sign.
  const auto rounded = on_device(2, 159, [] __device__(int id) {
    const long number = ((257l << (2 + id / 6)) + id % 3 - 1) * (id & 1 ? -1 : 1);
    return __float_as_int(number == int(number) ? __bf16(int(number)) : __bf16(number));
  });
  expect_each(rounded, [](int id) {
    return __builtin_bit_cast(int, std::ldexp(id % 3 == 2 ? 258.f : 256.f, 2 + id / 6) * (id & 1 ? -1 : 1));
  });
}
#endif

#ifndef AMD_COMPILER  // ROCm 6 lacks these forms.
CASE(small_float_atomics) {
  __half2* pair = device_zeros<__half2>(1);
  __hip_bfloat16* cells = device_zeros<__hip_bfloat16>(2);
  on_device(1, 128, [=] __device__(int id) { return atomicAdd(pair, __half2(1, -2)), unsafeAtomicAdd(cells + id % 2, 1), 0; });
  EXPECT(download(pair, 1)[0] == __half2(128, -256));
  __hip_bfloat162* wide = device_zeros<__hip_bfloat162>(1);
  auto olds = on_device(1, 128, [=] __device__(int) { return int(float(atomicAdd(wide, __hip_bfloat162(-2, 1)).y)); });
  std::sort(olds.begin(), olds.end());
  expect_each(olds, [](int id) { return id; });
  EXPECT(float(download(wide, 1)[0].x) == -256);
  for (float cell : download(cells, 2)) EXPECT(cell == 64);
}
#endif

#ifndef AMD_COMPILER  // It has only some of these formats on each target.
// Each number comes back as itself, and what lies halfway to the next goes to the even one.
template <class Fp8> void check_fp8(float least, float most, int not_finite) {
  const auto is_right = [=](int bits) -> int {
    Fp8 own, next;
    own.__x = bits, next.__x = bits + 1;
    if (!(fabsf(own) <= most)) return -1;
    if (Fp8(float(own)).__x != bits || Fp8(__half(own)).__x != bits || Fp8(__hip_bfloat16(own)).__x != bits) return 0;
    if (fabsf(own) == most) return Fp8(float(own) * 100).__x == bits;
    const double halfway = (double(own) + double(next)) / 2;
    return Fp8(halfway).__x == bits + bits % 2 && Fp8(halfway * (1 + 1e-12)).__x == bits + 1 &&
           Fp8(halfway * (1 - 1e-12)).__x == bits;
  };
  const auto got = on_device(1, 256, is_right);
  expect_each(got, is_right);
  EXPECT(std::count(got.begin(), got.end(), 1) == 256 - not_finite);
  EXPECT(Fp8(least).__x == 1 && float(Fp8(HIP_INF_F)) == most && std::isnan(float(Fp8(HIP_NAN_F))));
}

CASE(floats_of_eight_bits) {
  check_fp8<__hip_fp8_e4m3>(0x1p-9f, 448, 2);
  check_fp8<__hip_fp8_e5m2>(0x1p-16f, 57344, 8);
  check_fp8<__hip_fp8_e4m3_fnuz>(0x1p-10f, 240, 1);
  check_fp8<__hip_fp8_e5m2_fnuz>(0x1p-17f, 57344, 1);
  EXPECT(__hip_cvt_float_to_fp8(-1e6f, __HIP_NOSAT, __HIP_E5M2) == 0xfc && __hip_fp8_e4m3_fnuz(-0.f).__x == 0);
  EXPECT(__hip_cvt_float2_to_fp8x2({1e6f, 1}, __HIP_NOSAT, __HIP_E4M3_FNUZ) == 0x4080);
  EXPECT(float4(__hip_fp8x4_e4m3(double4(1, -2, 17, 1000))) == float4(1, -2, 16, 448));
  EXPECT((signed char)__hip_fp8_e4m3(-300) == -128 && unsigned(__hip_fp8_e5m2(3.5f)) == 3);
}
#endif

CASE(complex_numbers) {
  const auto got = on_device<double>(1, 1, [] __device__(int zero) {
    const hipComplex a = make_hipComplex(zero + 1, 2), b = make_hipComplex(3, 4);
    const hipDoubleComplex c = hipComplexFloatToDouble(hipCdivf(hipCfmaf(a, b, b), b));
    return hipCreal(c) + 10 * hipCimag(hipConj(c)) + 100 * hipCabsf(b);
  });
  EXPECT(got[0] == 482);
}

static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && alignof(double4) == 32 && alignof(char2) == 2);
static_assert(std::is_standard_layout_v<int4>);
#ifndef AMD_COMPILER
static_assert(std::is_trivial_v<int4>);
#endif

// A program's own operator is preferred to ours.
BOTH float2 operator+(float2 a, float2 b) { return make_float2(a.x + b.x, 0); }

CASE(vector_operators) {
  const auto got = on_device(1, 1, [] __device__(int zero) {
    int4 v = (make_int4(zero, 1, 2, 3) * 2 + int4(1)) % 4;
    v <<= int4(2);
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

// AMD's instructions for floats of 8 bits. `fp8` is E4M3 and `bf8` is E5M2. gfx12 has the Open Compute formats, and
// gfx942 the FNUZ ones. None of the conversions saturates.
#pragma once

namespace amd {

// The magnitudes of finite numbers are below `end`. With 0x80 there, the pattern of -0 is the one NaN.
struct Fp8 { int fraction_bits, bias; u32 end; };
constexpr Fp8 E4M3{3, 7, 0x7f}, E5M2{2, 15, 0x7c}, E4M3_FNUZ{3, 8, 0x80}, E5M2_FNUZ{2, 16, 0x80};

HIPZE_DEVICE float two_to_the(int exponent) { return __builtin_bit_cast(float, (exponent + 127) << 23); }

// Takes the low byte.
HIPZE_DEVICE float from_fp8(u32 a, Fp8 format) {
  const u32 magnitude = a & 0x7f;
  const int exponent = max<int>(magnitude >> format.fraction_bits, 1);
  float value = (magnitude - ((exponent - 1) << format.fraction_bits)) * two_to_the(exponent - format.bias - format.fraction_bits);
  if (magnitude >= format.end || u8(a) == format.end) value = magnitude == 0x7c ? __builtin_inff() : __builtin_nanf("");
  return a & 0x80 ? -value : value;
}

// Rounds to nearest even. An overflow gives `end`.
HIPZE_DEVICE u32 to_fp8(float a, Fp8 format) {
  const float bounded = min(__builtin_fabsf(a), 0x1p20f);
  const int exponent = max(int(__builtin_bit_cast(u32, bounded) >> 23) - 127, 1 - format.bias);
  const u32 significand = __builtin_elementwise_roundeven(bounded * two_to_the(format.fraction_bits - exponent));
  const u32 magnitude = min(significand + ((exponent + format.bias - 1) << format.fraction_bits), a != a ? max(format.end, 0x7fu) : format.end);
  return format.end == 0x80 && !magnitude ? 0 : (__builtin_bit_cast(u32, a) >> 24 & 0x80) | magnitude;
}

HIPZE_DEVICE u64 bits_of_fp8(u32 a, Fp8 format) { return __builtin_bit_cast(u32, from_fp8(a, format)); }

HIPZE_DEVICE float fp8_dot(u32 a, u32 b, float sum, Fp8 format_of_a, Fp8 format_of_b) {
#pragma unroll
  for (u32 shift = 0; shift < 32; shift += 8) sum = __builtin_fmaf(from_fp8(a >> shift, format_of_a), from_fp8(b >> shift, format_of_b), sum);
  return sum;
}

#define AMD_FP8(type, ending, format)                                                                        \
  AMD(float, v_cvt_f32_##type##ending, (u32 a), from_fp8(a, format))                                         \
  AMD(u64, v_cvt_pk_f32_##type##ending, (u16 a), bits_of_fp8(a, format) | bits_of_fp8(a >> 8, format) << 32) \
  AMD(u16, v_cvt_pk_##type##_f32##ending, (float a, float b), to_fp8(a, format) | to_fp8(b, format) << 8)    \
  AMD(u32, bfloats_of_##type##ending, (u32 a), bits_of_fp8(a, format) >> 16 | bits_of_fp8(a >> 8, format))
AMD_FP8(fp8, , E4M3)
AMD_FP8(bf8, , E5M2)
AMD_FP8(fp8, _fnuz, E4M3_FNUZ)
AMD_FP8(bf8, _fnuz, E5M2_FNUZ)

AMD(float, v_dot4_f32_fp8_fp8, (u32 a, u32 b, float c), fp8_dot(a, b, c, E4M3, E4M3))
AMD(float, v_dot4_f32_fp8_bf8, (u32 a, u32 b, float c), fp8_dot(a, b, c, E4M3, E5M2))
AMD(float, v_dot4_f32_bf8_fp8, (u32 a, u32 b, float c), fp8_dot(a, b, c, E5M2, E4M3))
AMD(float, v_dot4_f32_bf8_bf8, (u32 a, u32 b, float c), fp8_dot(a, b, c, E5M2, E5M2))

}  // namespace amd

// Conversions with a rounding mode, and reinterpretations.
#pragma once

#include <hip/detail/device/primitives.h>

#define HIPZE_ROUNDED(name, To, From, types)                                    \
  HIPZE_DEVICE To name##_rn(From x) { return __hipze_convert_rte_##types(x); } \
  HIPZE_DEVICE To name##_rz(From x) { return __hipze_convert_rtz_##types(x); } \
  HIPZE_DEVICE To name##_ru(From x) { return __hipze_convert_rtp_##types(x); } \
  HIPZE_DEVICE To name##_rd(From x) { return __hipze_convert_rtn_##types(x); }
HIPZE_ROUNDED(__double2float, float, double, f32_f64)
HIPZE_ROUNDED(__double2int, int, double, s32_f64)
HIPZE_ROUNDED(__double2uint, unsigned, double, u32_f64)
HIPZE_ROUNDED(__double2ll, long long, double, s64_f64)
HIPZE_ROUNDED(__double2ull, unsigned long long, double, u64_f64)
HIPZE_ROUNDED(__float2int, int, float, s32_f32)
HIPZE_ROUNDED(__float2uint, unsigned, float, u32_f32)
HIPZE_ROUNDED(__float2ll, long long, float, s64_f32)
HIPZE_ROUNDED(__float2ull, unsigned long long, float, u64_f32)
HIPZE_ROUNDED(__int2float, float, int, f32_s32)
HIPZE_ROUNDED(__uint2float, float, unsigned, f32_u32)
HIPZE_ROUNDED(__ll2float, float, long long, f32_s64)
HIPZE_ROUNDED(__ull2float, float, unsigned long long, f32_u64)
HIPZE_ROUNDED(__ll2double, double, long long, f64_s64)
HIPZE_ROUNDED(__ull2double, double, unsigned long long, f64_u64)
#undef HIPZE_ROUNDED

HIPZE_DEVICE double __int2double_rn(int x) { return x; }
HIPZE_DEVICE double __uint2double_rn(unsigned x) { return x; }

HIPZE_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
HIPZE_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
HIPZE_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
HIPZE_DEVICE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
HIPZE_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
HIPZE_DEVICE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
HIPZE_DEVICE int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
HIPZE_DEVICE int __double2loint(double x) { return int(__double_as_longlong(x)); }
HIPZE_DEVICE double __hiloint2double(int high, int low) {
  return __builtin_bit_cast(double, (unsigned long long)unsigned(high) << 32 | unsigned(low));
}

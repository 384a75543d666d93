// The functions that NVIDIA's hardware has instructions for.
#include "overload.h"

#define INSTRUCTION(type, name) type name(type) __asm__
INSTRUCTION(float, fast_exp2)("llvm.nvvm.ex2.approx.f32");
INSTRUCTION(float, flushing_exp2)("llvm.nvvm.ex2.approx.ftz.f32");
INSTRUCTION(float, flushing_reciprocal)("llvm.nvvm.rcp.approx.ftz.f");
INSTRUCTION(float, fast_log2)("llvm.nvvm.lg2.approx.f");
INSTRUCTION(float, fast_sin)("llvm.nvvm.sin.approx.f");
INSTRUCTION(float, fast_cos)("llvm.nvvm.cos.approx.f");
INSTRUCTION(float, fast_sqrt)("llvm.nvvm.sqrt.approx.f");
INSTRUCTION(float, fast_rsqrt)("llvm.nvvm.rsqrt.approx.f");
INSTRUCTION(double, fast_rsqrt_d)("llvm.nvvm.rsqrt.approx.d");
float fast_divide(float, float) __asm__("llvm.nvvm.div.approx.f");

static const float LOG2_E = 0x1.715476p0f;

OPENCL float native_divide(float x, float y) { return fast_divide(x, y); }
OPENCL float native_recip(float x) { return fast_divide(1, x); }
OPENCL float native_sqrt(float x) { return fast_sqrt(x); }
OPENCL float native_rsqrt(float x) { return fast_rsqrt(x); }
OPENCL float native_sin(float x) { return fast_sin(x); }
OPENCL float native_cos(float x) { return fast_cos(x); }
OPENCL float native_tan(float x) { return fast_divide(fast_sin(x), fast_cos(x)); }
OPENCL float native_exp2(float x) { return fast_exp2(x); }
OPENCL float native_exp(float x) { return fast_exp2(x * LOG2_E); }
OPENCL float native_exp10(float x) { return fast_exp2(x * 0x1.a934f0p1f); }
OPENCL float native_log2(float x) { return fast_log2(x); }
OPENCL float native_log(float x) { return fast_log2(x) * 0x1.62e430p-1f; }
OPENCL float native_log10(float x) { return fast_log2(x) * 0x1.344136p-2f; }
OPENCL float native_powr(float x, float y) { return fast_exp2(y * fast_log2(x)); }

// These instructions are within two units in the last place.
OPENCL float rsqrt(float x) { return fast_rsqrt(x); }
OPENCL double rsqrt(double x) { return fast_rsqrt_d(x); }
OPENCL float exp2(float x) { return fast_exp2(x); }

// 2^k goes on in two steps, so that a subnormal result is rounded once. Adding the rounder leaves k in the low bits.
OPENCL float exp(float x) {
  const float rounder = 0x1.8p23f, clamped = __builtin_elementwise_maximum(__builtin_elementwise_minimum(x, 89.0f), -105.0f);
  const float rounded = __builtin_fmaf(clamped, LOG2_E, rounder);
  const float rest = __builtin_fmaf(clamped, 0x1.4ae0c0p-26f, __builtin_fmaf(clamped, LOG2_E, rounder - rounded));
  const unsigned k = __builtin_bit_cast(unsigned, rounded), half = k >> 1;
  return flushing_exp2(rest) * __builtin_bit_cast(float, (half + 127) << 23) * __builtin_bit_cast(float, (k - half + 127) << 23);
}

// Near 0 the difference would cancel, so that has a Chebyshev fit.
OPENCL float tanh(float x) {
  const float size = __builtin_fabsf(x), square = x * x;
  float fit = __builtin_fmaf(__builtin_fmaf(-0x1.9ada46p-8f, square, 0x1.59e1c2p-6f), square, -0x1.b955dcp-5f);
  fit = __builtin_fmaf(__builtin_fmaf(fit, square, 0x1.110ee0p-3f), square, -0x1.555554p-2f);
  const float near = __builtin_fmaf(fit, size * square, size);
  const float far = __builtin_fmaf(-2, flushing_reciprocal(flushing_exp2(size * (2 * LOG2_E)) + 1), 1);
  return __builtin_copysignf(size < 0.6f ? near : far, x);
}

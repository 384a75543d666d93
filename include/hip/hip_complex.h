// Complex numbers, as pairs of the real and the imaginary part.
#pragma once
// AMD's include guard, which libraries test.
#define HIP_INCLUDE_HIP_HIP_COMPLEX_H

#include <hip/detail/hide_macros.h>

#include <hip/hip_common.h>
#include <hip/hip_vector_types.h>
#ifndef __HIPCC_RTC__
#include <math.h>
#endif

typedef float2 hipFloatComplex;
typedef double2 hipDoubleComplex;
typedef hipFloatComplex hipComplex;

#define HIPZE_COMPLEX_FUNCTION static inline __host__ __device__ __attribute__((unused))

// `f` ends the names for float.
#define HIPZE_COMPLEX(Complex, Real, f)                                                                               \
  HIPZE_COMPLEX_FUNCTION Complex make_##Complex(Real real, Real imaginary) { return make_##Real##2(real, imaginary); } \
  HIPZE_COMPLEX_FUNCTION Real hipCreal##f(Complex a) { return a.x; }                                                  \
  HIPZE_COMPLEX_FUNCTION Real hipCimag##f(Complex a) { return a.y; }                                                  \
  HIPZE_COMPLEX_FUNCTION Complex hipConj##f(Complex a) { return make_##Complex(a.x, -a.y); }                          \
  HIPZE_COMPLEX_FUNCTION Real hipCsqabs##f(Complex a) { return a.x * a.x + a.y * a.y; }                               \
  HIPZE_COMPLEX_FUNCTION Real hipCabs##f(Complex a) { return sqrt##f(hipCsqabs##f(a)); }                              \
  HIPZE_COMPLEX_FUNCTION Complex hipCadd##f(Complex a, Complex b) { return make_##Complex(a.x + b.x, a.y + b.y); }    \
  HIPZE_COMPLEX_FUNCTION Complex hipCsub##f(Complex a, Complex b) { return make_##Complex(a.x - b.x, a.y - b.y); }    \
  HIPZE_COMPLEX_FUNCTION Complex hipCmul##f(Complex a, Complex b) {                                                   \
    return make_##Complex(a.x * b.x - a.y * b.y, a.y * b.x + a.x * b.y);                                              \
  }                                                                                                                   \
  HIPZE_COMPLEX_FUNCTION Complex hipCdiv##f(Complex a, Complex b) {                                                   \
    const Complex scaled = hipCmul##f(a, hipConj##f(b));                                                              \
    return make_##Complex(scaled.x / hipCsqabs##f(b), scaled.y / hipCsqabs##f(b));                                    \
  }                                                                                                                   \
  HIPZE_COMPLEX_FUNCTION Complex hipCfma##f(Complex a, Complex b, Complex c) {                                        \
    return make_##Complex((a.x * b.x + c.x) - a.y * b.y, (a.y * b.x + c.y) + a.x * b.y);                              \
  }
HIPZE_COMPLEX(hipFloatComplex, float, f)
HIPZE_COMPLEX(hipDoubleComplex, double, )
#undef HIPZE_COMPLEX

HIPZE_COMPLEX_FUNCTION hipComplex make_hipComplex(float real, float imaginary) { return make_float2(real, imaginary); }
HIPZE_COMPLEX_FUNCTION hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex a) {
  return make_float2((float)a.x, (float)a.y);
}
HIPZE_COMPLEX_FUNCTION hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex a) { return make_double2(a.x, a.y); }
#undef HIPZE_COMPLEX_FUNCTION

#include <hip/detail/restore_macros.h>

// The device language's types under a compiler that builds only host code.
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_ext.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#include <hip/hip_math_constants.h>
#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>

int main() {
  int major = 0, minor = 0;
  const float2 sum = make_float2(1, 2) * 2 + __half22float2(__floats2half2_rn(0.5f, HIP_PI_F));
  const float small = float(__hip_bfloat16(3) * __hip_bfloat16(2)) + float(hip_bfloat16(1.5f));
  return hiprtcVersion(&major, &minor) == HIPRTC_SUCCESS && sum == float2(2.5f, 7.140625f) && small == 7.5f ? 0 : 1;
}

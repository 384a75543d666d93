; RUN: ptx
; An instruction flushes by itself only where the code flushes its operand or its result.

; CHECK-DAG: rsqrt.approx.ftz.f32
; CHECK-DAG: ex2.approx.ftz.f32
; CHECK-DAG: rsqrt.approx.f32
define spir_kernel void @k(ptr addrspace(1) %out, float %x, float %y) {
  %x.flushed = call float @flush(float %x)
  %root = call float @__hipze_cl_rsqrt_f32(float %x.flushed)
  %power = call float @__hipze_cl_exp2_f32(float %root)
  %power.flushed = call float @flush(float %power)
  %kept = call float @__hipze_cl_rsqrt_f32(float %y)
  %sum = fadd float %power.flushed, %kept
  store float %sum, ptr addrspace(1) %out
  ret void
}

define internal float @flush(float %x) {
  %size = call float @__hipze_cl_fabs_f32(float %x)
  %is.tiny = fcmp olt float %size, 0x3810000000000000
  %zero = call float @__hipze_cl_copysign_f32(float 0.0, float %x)
  %result = select i1 %is.tiny, float %zero, float %x
  ret float %result
}

declare float @__hipze_cl_rsqrt_f32(float)
declare float @__hipze_cl_exp2_f32(float)
declare float @__hipze_cl_fabs_f32(float)
declare float @__hipze_cl_copysign_f32(float, float)

; RUN: passes intrinsics

; CHECK: @__hipze_cl_sin_f32(float %a)
; CHECK-NEXT: @__hipze_cl_native_sin_f32(float %a)
; CHECK-NEXT: fpext half %b to float
; CHECK-NEXT: @__hipze_cl_sqrt_f32
; CHECK-NEXT: fptrunc
; CHECK-NEXT: @__hipze_convert_rtz_s32_f32(float %a)
; CHECK-NEXT: @__hipze_cl_fmod_f32
; CHECK-NEXT: store float 0x36A0000000000000
define spir_kernel void @k(float %a, half %b, ptr addrspace(1) %out) {
  call float @llvm.sin.f32(float %a)
  call afn float @llvm.sin.f32(float %a)
  call half @llvm.sqrt.f16(half %b)
  call i32 @llvm.fptosi.sat.i32.f32(float %a)
  frem float %a, 3.0
  %least = call float @llvm.ldexp.f32.i32(float 1.0, i32 -149)
  store float %least, ptr addrspace(1) %out
  ret void
}

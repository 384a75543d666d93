; RUN: ptx
; A table of libclc is in global memory, and one instruction rounds, converts and saturates.

; CHECK-NOT: .const
; CHECK: ld.global.nc
; CHECK-NOT: .const
; CHECK: cvt.rmi.s64.f32
; CHECK-NOT: setp.gt
define spir_kernel void @k(ptr addrspace(1) %out, float %x, float %y) {
  %power = call float @llvm.pow.f32(float %x, float %y)
  %whole = call float @llvm.floor.f32(float %power)
  %integer = call i64 @llvm.fptosi.sat.i64.f32(float %whole)
  store i64 %integer, ptr addrspace(1) %out
  ret void
}

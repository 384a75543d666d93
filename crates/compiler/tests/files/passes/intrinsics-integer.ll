; RUN: passes intrinsics
; With constant operands, each expansion folds to its result.

; CHECK: store volatile i32 2018915346
; CHECK-NEXT: store volatile i8 -128
; CHECK-NEXT: store volatile i32 591751049
; CHECK-NEXT: store volatile i16 -32768
; CHECK-NEXT: @__hipze_cl_clz_u32(i32 %a)
define spir_kernel void @k(i32 %a, ptr addrspace(1) %out) {
  %swapped = call i32 @llvm.bswap.i32(i32 u0x12345678)
  store volatile i32 %swapped, ptr addrspace(1) %out
  %saturated = call i8 @llvm.ssub.sat.i8(i8 -100, i8 100)
  store volatile i8 %saturated, ptr addrspace(1) %out
  %shifted = call i32 @llvm.fshl.i32(i32 u0x12345678, i32 u0x9abcdef0, i32 36)
  store volatile i32 %shifted, ptr addrspace(1) %out
  %reversed = call i16 @llvm.bitreverse.i16(i16 1)
  store volatile i16 %reversed, ptr addrspace(1) %out
  %zeros = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  store volatile i32 %zeros, ptr addrspace(1) %out
  ret void
}

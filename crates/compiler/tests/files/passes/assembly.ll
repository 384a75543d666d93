; RUN: passes assembly optimise
; LLVM assembles the text, in either letter case, and the instruction table says what it means.

; CHECK: [[ROTATED:%[0-9]+]] = call i32 @llvm.fshl.i32(i32 %value, i32 %value, i32 24)
; CHECK-NEXT: store i32 [[ROTATED]]
; CHECK-NOT: __hipze_
define spir_kernel void @k(i32 %value, ptr addrspace(1) %out) {
  %rotated = call i32 asm "V_ALIGNBIT_B32 $0, $1, $1, $2", "=v,v,I"(i32 %value, i32 8) "hipze.architecture"="gfx1030"
  store i32 %rotated, ptr addrspace(1) %out
  ret void
}

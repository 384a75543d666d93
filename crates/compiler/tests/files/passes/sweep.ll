; RUN: passes sweep

; CHECK-NOT: @unused
; CHECK: define spir_kernel void @k
; CHECK-NEXT: store i32 %a
; CHECK-NEXT: ret
define void @unused() {
  ret void
}

define spir_kernel void @k(i32 %a, ptr addrspace(1) %out) {
  %same = or i32 %a, 0
  %dead = mul i32 %a, %a
  store i32 %same, ptr addrspace(1) %out
  ret void
}

; RUN: passes assembly
; Assembly without instructions only holds the optimiser back.

; CHECK: fence syncscope("singlethread")
; CHECK-NEXT: store i32 %value
define spir_kernel void @k(i32 %value, ptr addrspace(1) %out) {
  %same = call i32 asm sideeffect "", "=r,0"(i32 %value)
  store i32 %same, ptr addrspace(1) %out
  ret void
}

; RUN: passes bfloat-arithmetic
; 1 + 3/256 lies halfway between two numbers, and goes to the even one.

; CHECK: fmul float
; CHECK: store bfloat 0xR3F82
define spir_kernel void @k(bfloat %a, ptr addrspace(1) %out) {
  %square = fmul bfloat %a, %a
  store volatile bfloat %square, ptr addrspace(1) %out
  %tie = fadd bfloat 0xR3F80, 0xR3C40
  store bfloat %tie, ptr addrspace(1) %out
  ret void
}

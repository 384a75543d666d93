; RUN: ptx
; A vector that promises no alignment is tested once, even if its members are used one by one.

; CHECK: ld.global.v4.b32
define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %all = load <4 x float>, ptr addrspace(1) %in, align 1
  %a = extractelement <4 x float> %all, i32 0
  %b = extractelement <4 x float> %all, i32 1
  %c = extractelement <4 x float> %all, i32 2
  %d = extractelement <4 x float> %all, i32 3
  %left = fmul float %a, %b
  %right = fdiv float %c, %d
  %sum = fadd float %left, %right
  store float %sum, ptr addrspace(1) %out
  ret void
}

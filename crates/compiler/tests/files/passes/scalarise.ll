; RUN: passes scalarise
; Vectors stay only where they are loaded and stored.

; CHECK: load <2 x float>
; CHECK-COUNT-2: fmul float
; CHECK: store <2 x float>
; CHECK-NEXT: ret
define spir_kernel void @k(ptr addrspace(1) %data) {
  %pair = load <2 x float>, ptr addrspace(1) %data
  %squares = fmul <2 x float> %pair, %pair
  store <2 x float> %squares, ptr addrspace(1) %data
  %unused = fadd <2 x float> %pair, %pair
  ret void
}

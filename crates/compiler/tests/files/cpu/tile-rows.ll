; RUN: cpu widen 3
; Each lane reads the start of its own row. That takes one call, with one base.

declare i32 @__hipze_lane()

; CHECK-NOT: <32 x ptr
; CHECK: call void @gather.2xi32.
; CHECK-NOT: call void @gather
; Under a mask, too, both words come from one load.
; CHECK: load volatile <2 x i32>
define spir_kernel void @k(ptr addrspace(1) %tile, ptr addrspace(1) %out) {
  %lane = call i32 @__hipze_lane()
  %first = getelementptr [33 x float], ptr addrspace(1) %tile, i32 %lane
  %second = getelementptr float, ptr addrspace(1) %first, i32 1
  %b = load float, ptr addrspace(1) %second
  %a = load float, ptr addrspace(1) %first
  %product = fmul float %a, %b
  %own = getelementptr float, ptr addrspace(1) %out, i32 %lane
  store float %product, ptr addrspace(1) %own
  ret void
}

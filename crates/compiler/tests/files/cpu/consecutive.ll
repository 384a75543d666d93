; RUN: cpu optimise 3
; Lanes with consecutive addresses make vector accesses, and what they share stays scalar.

declare i32 @__hipze_thread_idx(i32)

; CHECK-NOT: gather
; CHECK: load float
; CHECK-NOT: gather
; CHECK: @llvm.masked.load.v32f32
; CHECK-NOT: gather
; CHECK: fmul <32 x float>
; CHECK-NOT: scatter
; CHECK: @llvm.masked.store.v32f32
; CHECK-NOT: gather
define spir_kernel void @k(ptr addrspace(1) %data, float %factor) {
  %id = call i32 @__hipze_thread_idx(i32 0)
  %element = getelementptr float, ptr addrspace(1) %data, i32 %id
  %old = load float, ptr addrspace(1) %element
  %new = fmul float %old, %factor
  store float %new, ptr addrspace(1) %element
  ret void
}

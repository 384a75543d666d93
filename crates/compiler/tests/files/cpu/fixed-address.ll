; RUN: cpu widen 3
; The address of a shared variable is computed again after a barrier, and not kept in the warp's frame.

@tile = addrspace(3) global [8 x i32] undef
declare void @__hipze_barrier()

; CHECK-NOT: store ptr addrspace(3)
; CHECK: ret i32 4
; CHECK-NOT: load ptr addrspace(3)
define spir_kernel void @k(ptr addrspace(1) %out, i32 %value) {
  %cell = getelementptr i32, ptr addrspace(3) @tile, i32 5
  store i32 %value, ptr addrspace(3) %cell
  call void @__hipze_barrier()
  %seen = load i32, ptr addrspace(3) %cell
  store i32 %seen, ptr addrspace(1) %out
  ret void
}

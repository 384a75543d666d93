; RUN: passes barriers

@cell = addrspace(3) global i32 undef
declare void @__hipze_barrier()

; CHECK: store i32 1, ptr addrspace(1)
; CHECK-NEXT: @__hipze_barrier(){{$}}
; CHECK-NEXT: store i32 2, ptr addrspace(3)
; CHECK-NEXT: @__hipze_barrier(), !hipze.shared_only
define spir_kernel void @k(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(1) %out
  call void @__hipze_barrier()
  store i32 2, ptr addrspace(3) @cell
  call void @__hipze_barrier()
  ret void
}

; RUN: passes faults

declare void @__hipze_fault(i32)

; CHECK-LABEL: @k
; CHECK: @__hipze_segment()
; CHECK: store volatile i64 3
; CHECK-NEXT: ret void
; CHECK-NOT: unreachable
define spir_kernel void @k() {
  call void @__hipze_fault(i32 3)
  unreachable
}

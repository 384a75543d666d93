; RUN: adapt
; All threads see the same argument, so all return or none does, and nothing is added.

declare void @__hipze_barrier()

; CHECK-NOT: OpAtomic
; CHECK: OpControlBarrier
; CHECK-NOT: {{OpAtomic|OpControlBarrier}}
define spir_kernel void @k(i32 %value) {
entry:
  %is_set = icmp ne i32 %value, 0
  br i1 %is_set, label %end, label %work
work:
  call void @__hipze_barrier()
  br label %end
end:
  ret void
}

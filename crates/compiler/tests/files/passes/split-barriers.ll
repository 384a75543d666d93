; RUN: fails passes split-barriers

declare spir_func void @__hipze_barrier_signal()
declare spir_func void @__hipze_barrier()

; CHECK-NOT: error
define spir_kernel void @polls_after_the_wait(ptr addrspace(1) %flag) {
entry:
  call spir_func void @__hipze_barrier_signal()
  br label %wait
wait:
  call spir_func void @__hipze_barrier()
  br label %loop
loop:
  %seen = load volatile i32, ptr addrspace(1) %flag
  %is_clear = icmp eq i32 %seen, 0
  br i1 %is_clear, label %loop, label %end
end:
  ret void
}

define spir_kernel void @searches(ptr addrspace(1) %list) {
entry:
  call spir_func void @__hipze_barrier_signal()
  br label %loop
loop:
  %node = phi ptr addrspace(1) [ %list, %entry ], [ %next, %loop ]
  %next = load volatile ptr addrspace(1), ptr addrspace(1) %node
  %is_last = icmp eq ptr addrspace(1) %next, null
  br i1 %is_last, label %end, label %loop
end:
  call spir_func void @__hipze_barrier()
  ret void
}

; CHECK: error: a loop that polls memory between s_barrier_signal and s_barrier_wait is not supported (in polls)
; CHECK-NOT: error
define spir_kernel void @polls(ptr addrspace(1) %flag) {
entry:
  call spir_func void @__hipze_barrier_signal()
  br label %loop
loop:
  %seen = load volatile i32, ptr addrspace(1) %flag
  %is_clear = icmp eq i32 %seen, 0
  br i1 %is_clear, label %loop, label %end
end:
  call spir_func void @__hipze_barrier()
  ret void
}

; RUN: passes lane-reads

declare i32 @__hipze_lane()
declare i32 @__hipze_read_lane(i32, i32)

; CHECK-LABEL: @in_branch
; CHECK: @__hipze_shuffle(i32 %lane, i32 31)
; CHECK-NEXT: br i1 %is_first
define spir_kernel void @in_branch(ptr addrspace(1) %out) {
  %lane = call i32 @__hipze_lane()
  %is_first = icmp eq i32 %lane, 0
  br i1 %is_first, label %first, label %end
first:
  %last = call i32 @__hipze_read_lane(i32 %lane, i32 31)
  store i32 %last, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

; Lanes leave the loop in different rounds, so the shuffle stays out of it.
; CHECK-LABEL: @after_loop
; CHECK: after:
; CHECK-NEXT: @__hipze_shuffle(i32 %next, i32 31)
define spir_kernel void @after_loop(ptr addrspace(1) %out) {
start:
  %lane = call i32 @__hipze_lane()
  br label %loop
loop:
  %count = phi i32 [0, %start], [%next, %loop]
  %next = add i32 %count, 1
  %goes_on = icmp ult i32 %count, %lane
  br i1 %goes_on, label %loop, label %after
after:
  %last = call i32 @__hipze_read_lane(i32 %next, i32 31)
  store i32 %last, ptr addrspace(1) %out
  ret void
}

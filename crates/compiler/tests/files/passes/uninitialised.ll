; RUN: passes uninitialised simplify
; A ticket that only lane 0 takes may be passed on. The other lanes must not take one too.

declare i32 @__hipze_lane()
declare i32 @__hipze_shuffle(i32 noundef, i32 noundef) convergent

; CHECK-LABEL: @k
; CHECK: br i1 %is_first
; CHECK: atomicrmw add
define spir_kernel void @k(ptr addrspace(1) %counter) {
entry:
  %lane = call i32 @__hipze_lane()
  %is_first = icmp eq i32 %lane, 0
  br i1 %is_first, label %take, label %share
take:
  %taken = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  br label %share
share:
  %ticket = phi i32 [ undef, %entry ], [ %taken, %take ]
  call i32 @__hipze_shuffle(i32 noundef %ticket, i32 noundef 0)
  ret void
}

; RUN: ptx
; A value that one path leaves unset is 0 there.

declare i32 @__hipze_shuffle(i32, i32) convergent

; CHECK: mov.b32 [[TICKET:%r[0-9]+]], 0;
; CHECK: atom{{.*}} [[TICKET]],
; CHECK: shfl.sync.idx.b32 {{%r[0-9]+}}, [[TICKET]],
define spir_kernel void @k(ptr addrspace(1) %cell, i1 %takes) {
entry:
  br i1 %takes, label %take, label %join
take:
  %taken = atomicrmw add ptr addrspace(1) %cell, i32 1 monotonic
  br label %join
join:
  %ticket = phi i32 [ %taken, %take ], [ undef, %entry ]
  %shared = call i32 @__hipze_shuffle(i32 %ticket, i32 3)
  store i32 %shared, ptr addrspace(1) %cell
  ret void
}

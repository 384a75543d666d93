; RUN: passes shared-stores optimise

@words = addrspace(3) global [64 x i32] undef

; The second store may overwrite another lane's first, so the first stays in the loop.
; CHECK-LABEL: @overwrites
; CHECK: store i32 %round
; CHECK: store i32 2
define spir_kernel void @overwrites(i32 %first, i32 %second, i1 %writes, i32 %rounds) {
entry:
  %own = getelementptr i32, ptr addrspace(3) @words, i32 %first
  %other = getelementptr i32, ptr addrspace(3) @words, i32 %second
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %latch ]
  store i32 %round, ptr addrspace(3) %own, !alias.scope !3, !noalias !4
  br i1 %writes, label %overwrite, label %latch
overwrite:
  store i32 2, ptr addrspace(3) %other, !alias.scope !4, !noalias !3
  br label %latch
latch:
  %next = add i32 %round, 1
  %goes_on = icmp ult i32 %next, %rounds
  br i1 %goes_on, label %loop, label %exit
exit:
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}

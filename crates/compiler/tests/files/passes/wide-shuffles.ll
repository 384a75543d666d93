; RUN: fails passes wide-shuffles

declare void @__hipze_wave64_shuffle(i32)

; CHECK-NOT: (in narrow)
define spir_kernel void @narrow() {
  call void @__hipze_wave64_shuffle(i32 31)
  ret void
}

; CHECK: reaches past lane 31{{.*}} (in halving)
define spir_kernel void @halving() {
entry:
  br label %loop
loop:
  %offset = phi i32 [ 32, %entry ], [ %half, %loop ]
  call void @__hipze_wave64_shuffle(i32 %offset)
  %half = lshr i32 %offset, 1
  %is_over = icmp eq i32 %half, 0
  br i1 %is_over, label %end, label %loop
end:
  ret void
}

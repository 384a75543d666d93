; RUN: cpu optimise 4
; LLVM's instruction selection can loop on a mask that is computed from one with known bits.

declare i32 @__hipze_thread_idx(i32)

; CHECK: [[HIDDEN:%[0-9]+]] = call i32 asm sideeffect "", "=r,0"
; CHECK-NEXT: bitcast i32 [[HIDDEN]] to <32 x i1>
define spir_kernel void @k(ptr addrspace(1) %data) {
entry:
  %id = call i32 @__hipze_thread_idx(i32 0)
  %own = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %value = load i32, ptr addrspace(1) %own
  br label %loop
loop:
  %left = phi i32 [ %value, %entry ], [ %half, %loop ]
  %steps = phi i32 [ %id, %entry ], [ %more, %loop ]
  %half = lshr i32 %left, 1
  %more = mul i32 %steps, %left
  %is_done = icmp ult i32 %half, 5
  br i1 %is_done, label %end, label %loop
end:
  store i32 %more, ptr addrspace(1) %own
  ret void
}

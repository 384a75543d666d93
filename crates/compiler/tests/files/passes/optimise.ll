; RUN: passes optimise
; RUN: passes tidy
; A short loop is unrolled, so that its private array becomes values.

; CHECK-LABEL: @k
; CHECK-NOT: alloca
; CHECK: store i32 2, ptr addrspace(1) %out
define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %array = alloca [4 x i32]
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr i32, ptr %array, i32 %index
  store i32 %index, ptr %element
  %next = add i32 %index, 1
  %goes_on = icmp ult i32 %next, 4
  br i1 %goes_on, label %loop, label %end
end:
  %third = getelementptr i32, ptr %array, i32 2
  %value = load i32, ptr %third
  store i32 %value, ptr addrspace(1) %out
  ret void
}

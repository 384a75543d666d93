; RUN: cpu optimise 4
; A branch on an argument stays a branch. One on the thread becomes a mask.

declare i32 @__hipze_thread_idx(i32)

; CHECK: [[IS_ON:%[0-9]+]] = icmp eq i32 {{.*}}, 77
; CHECK: br i1 [[IS_ON]]
; CHECK: icmp {{.*}} <32 x i32> {{.*}}splat (i32 5)
; CHECK: @llvm.masked.store.v32i32
define spir_kernel void @k(ptr addrspace(1) %data, i32 %mode) {
entry:
  %is_on = icmp eq i32 %mode, 77
  br i1 %is_on, label %on, label %end
on:
  %id = call i32 @__hipze_thread_idx(i32 0)
  %own = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %value = load i32, ptr addrspace(1) %own
  %is_five = icmp eq i32 %value, 5
  br i1 %is_five, label %write, label %end
write:
  store i32 0, ptr addrspace(1) %own
  br label %end
end:
  ret void
}

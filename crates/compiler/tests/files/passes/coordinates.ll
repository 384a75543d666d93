; RUN: passes lock-step coordinates

declare i32 @__hipze_thread_idx(i32)
declare i32 @__hipze_lane()

; CHECK-LABEL: @plain
; CHECK-NEXT: [[Y:%[0-9]+]] = call {{.*}} @__hipze_local_id(i32 1)
; CHECK-NEXT: store i32 [[Y]]
define spir_kernel void @plain(ptr addrspace(1) %out) {
  %y = call i32 @__hipze_thread_idx(i32 1)
  store i32 %y, ptr addrspace(1) %out
  ret void
}

; A kernel that needs HIP's warps is launched as one row, and computes its coordinates.
; CHECK-LABEL: @linear
; CHECK: [[ID:%[0-9]+]] = call {{.*}} @__hipze_local_id(i32 0)
; CHECK: and i32 [[ID]], 31
; CHECK: @__hipze_rows()
; CHECK: udiv i32 [[ID]]
define spir_kernel void @linear(ptr addrspace(1) %out) {
  %y = call i32 @__hipze_thread_idx(i32 1)
  %lane = call i32 @__hipze_lane()
  %sum = add i32 %y, %lane
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

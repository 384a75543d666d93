; RUN: fails passes refuse

; CHECK: undefined device function missing(); define it in this file
; CHECK: cannot allocate stack memory of variable size
declare void @_Z7missingv()

define spir_kernel void @k(i32 %count) {
  call void @_Z7missingv()
  alloca i32, i32 %count
  ret void
}

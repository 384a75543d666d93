; RUN: fails passes refuse

; CHECK: undefined device function missing(); define it in this file
; CHECK: inline assembly cannot run on hipze's devices: "s_nop 0" (in k)
; CHECK: cannot allocate stack memory of variable size
declare void @_Z7missingv()

define spir_kernel void @k(i32 %count) {
  call void @_Z7missingv()
  call void asm sideeffect "s_nop 0", ""()
  alloca i32, i32 %count
  ret void
}

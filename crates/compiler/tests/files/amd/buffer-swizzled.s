; RUN: translate gfx1030 translated
; A swizzled buffer is not written, and fails the kernel.

; CHECK-NOT: store
; CHECK: @__hipze_fault(i32 9)
  s_mov_b32 s8, s6
  s_or_b32 s9, s7, 0x80000000
  s_mov_b32 s10, 64
  s_mov_b32 s11, 0x31004000
  buffer_store_dword v0, v0, s[8:11], 0 offen

; RUN: translate gfx1030 translated
; A descriptor that was in vector registers is tested when the kernel runs.

; CHECK: store i32
; CHECK: @__hipze_fault(i32 9)
  s_mov_b32 s8, s6
  s_and_b32 s9, s7, 0xffff
  s_mov_b32 s10, 64
  v_lshlrev_b32 v1, 22, v0
  v_or_b32 v1, 0x4000, v1
  v_readfirstlane_b32 s11, v1
  buffer_store_dword v0, v0, s[8:11], 0 offen

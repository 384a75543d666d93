; RUN: fails translate gfx1030 translated
; A value that cannot be computed fails the kernel only if it is used.

; CHECK: `s_getreg_b32 s9, {{.*}}: its result is used in a way that is not supported
  s_getreg_b32 s8, hwreg(HW_REG_STATUS)
  s_getreg_b32 s9, hwreg(HW_REG_TRAPSTS)
  v_mov_b32 v1, s9
  global_store_dword v0, v1, s[4:5]

; RUN: translate gfx1030 translated
; A loop that more likely searches keeps its cached load, and gets a fence once in many iterations.

; CHECK: and i32 {{.*}}, 255
; CHECK: fence syncscope("device") acquire
; CHECK: load i32
again:
  global_load_dword v0, v0, s[4:5]
  v_cmp_ne_u32 vcc_lo, 0, v0
  s_cbranch_vccnz again

; RUN: translate gfx1030 translated
; RUN: translate gfx1100 translated exact
; A carry passes through SCC.

; CHECK: store i64 21474836481
  s_add_u32 s8, -1, 2
  s_addc_u32 s9, 1, 3
  v_mov_b32 v0, 0
  v_mov_b32 v2, s8
  v_mov_b32 v3, s9
  global_store_dwordx2 v0, v[2:3], s[4:5]

; CHECK: store i32 -3
  s_min_i32 s8, -3, 5
  v_mov_b32 v2, s8
  global_store_dword v0, v2, s[4:5] offset:8

; CHECK: store i32 -2
  s_bfe_i32 s8, 56, 0x40002
  v_mov_b32 v2, s8
  global_store_dword v0, v2, s[4:5] offset:12

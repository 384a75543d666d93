; RUN: translate gfx1151 translated
; The type decides a comparison: as integers, the bits of -2.0 are above those of -1.0.

; CHECK: store i32 1,
  s_cmp_lt_f32 -2.0, -1.0
  s_cselect_b32 s8, 1, 2
  v_mov_b32 v0, 0
  v_mov_b32 v1, s8
  global_store_b32 v0, v1, s[4:5]

; CHECK: store i32 4,
  s_cmp_lt_i32 -2.0, -1.0
  s_cselect_b32 s8, 3, 4
  v_mov_b32 v1, s8
  global_store_b32 v0, v1, s[4:5] offset:4

; The constant of an unsigned comparison does not extend its sign.
; CHECK: store i32 5,
  s_mov_b32 s8, 0xffff
  s_cmpk_eq_u32 s8, 0xffff
  s_cselect_b32 s8, 5, 6
  v_mov_b32 v1, s8
  global_store_b32 v0, v1, s[4:5] offset:8

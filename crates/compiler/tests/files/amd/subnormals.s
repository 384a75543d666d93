; RUN: translate gfx1030 translated
.amdhsa_float_denorm_mode_32 0

; CHECK: store i32 0,
  v_mov_b32 v1, 1
  v_mul_f32 v2, 2.0, v1
  global_store_dword v0, v2, s[4:5]

; CHECK: store i32 2,
  s_denorm_mode 15
  v_mul_f32 v2, 2.0, v1
  global_store_dword v0, v2, s[6:7]

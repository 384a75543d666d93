; RUN: translate gfx1151 translated

; CHECK: [[WHOLE:%[0-9]+]] = call {{.*}} @__hipze_convert_rtz_s32_f32(float {{.*}}1.000000e+01)
; CHECK: store i32 [[WHOLE]]
  s_mov_b32 s8, 2.0
  s_fmac_f32 s8, 2.0, 4.0
  s_cvt_i32_f32 s8, s8
  v_mov_b32 v0, 0
  v_mov_b32 v1, s8
  global_store_b32 v0, v1, s[4:5]

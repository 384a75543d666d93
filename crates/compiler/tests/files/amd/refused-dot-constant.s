; RUN: fails translate gfx1201 translated

; CHECK: v_dot2_f32_bf16{{.*}}an inline constant as a pair of factors
  v_dot2_f32_bf16 v1, 2.0, v0, v0
  global_store_b32 v0, v1, s[4:5]

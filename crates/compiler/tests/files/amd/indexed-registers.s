; RUN: translate gfx1030 translated

; CHECK: store i32 22,
  v_mov_b32 v10, 20
  v_mov_b32 v11, 21
  v_mov_b32 v12, 22
  s_mov_b32 m0, 2
  v_movrels_b32 v1, v10
  global_store_dword v0, v1, s[4:5]

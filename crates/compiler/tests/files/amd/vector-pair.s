; RUN: translate gfx1100 translated
; Both halves of a pair read their operands before either writes.

; CHECK: store i64 30064771080
  v_mov_b32 v2, 7
  v_mov_b32 v3, 8
  v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2
  global_store_b64 v0, v[2:3], s[4:5]

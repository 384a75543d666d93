; RUN: translate gfx1100 optimise
; Only the first factor is signed: 1 - 2 + 3 * 255.

; CHECK: store i32 764,
  v_mov_b32 v1, 0x000003ff
  v_mov_b32 v2, 0x0000ff02
  v_dot4_i32_iu8 v1, v1, v2, 1 neg_lo:[1,0,0]
  global_store_b32 v0, v1, s[4:5]

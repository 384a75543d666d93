; RUN: translate gfx1100 optimise
; Only the first factor is signed.

; CHECK: call {{.*}}@__hipze_ze_byte_dot_su(i32 1023, i32 65282, i32 1)
  v_mov_b32 v1, 0x000003ff
  v_mov_b32 v2, 0x0000ff02
  v_dot4_i32_iu8 v1, v1, v2, 1 neg_lo:[1,0,0]
  global_store_b32 v0, v1, s[4:5]

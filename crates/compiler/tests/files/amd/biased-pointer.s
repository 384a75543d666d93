; RUN: translate gfx1030 translated
; The loop's pointer stays 8 past a multiple of 16, and its load goes 8 back.

; CHECK: load <4 x i32>, {{.*}} align 16
; CHECK: store <4 x i32> {{.*}} align 8
  v_lshlrev_b32 v1, 4, v0
  v_add_nc_u32 v1, 8, v1
  s_mov_b32 s0, 9
again:
  global_load_dwordx4 v[2:5], v1, s[6:7] offset:-8
  global_store_dwordx4 v1, v[2:5], s[4:5]
  v_add_nc_u32 v1, 0x1000, v1
  s_add_i32 s0, s0, -1
  s_cmp_eq_u32 s0, 0
  s_cbranch_scc0 again

; RUN: translate gfx1030 translated
; RUN: translate gfx1030 translated exact
; A load of shared memory that decides when a loop ends may be a wait.

; CHECK: load volatile i32, ptr addrspace(3) @lds
  v_mov_b32 v1, 0
again:
  ds_read_b32 v2, v1
  v_cmp_eq_u32 vcc_lo, 0, v2
  s_cbranch_vccnz again

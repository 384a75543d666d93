; RUN: translate gfx1030 translated
; RUN: translate gfx1100 translated exact
; A wait for stores is a release, though no invalidation of a cache follows it.

; CHECK: store i32 1,
; CHECK: fence acq_rel
; CHECK: store i32 2,
  v_mov_b32 v1, 1
  v_mov_b32 v2, 2
  global_store_dword v0, v1, s[4:5]
  s_waitcnt_vscnt null, 0
  global_store_dword v0, v2, s[6:7]

; In front of a load, it also keeps that from passing the store.
; CHECK: fence seq_cst
; CHECK: load volatile i32
  s_waitcnt_vscnt null, 0
  global_load_dword v1, v0, s[4:5] offset:4 glc dlc

; CHECK: fence seq_cst
  buffer_gl1_inv
  global_store_dword v0, v1, s[6:7] offset:4

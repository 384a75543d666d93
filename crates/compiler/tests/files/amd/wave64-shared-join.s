; RUN: translate gfx90a pairs
; Lanes part at the store, and meet where a scalar branch also leads. The scalar that differs between those two ways is
; still the same in all lanes, so both halves share the loop that it bounds.

; CHECK-NOT: __hipze_ballot
; CHECK-COUNT-2: store
; CHECK-NOT: __hipze_ballot
; CHECK: load float, ptr addrspace(1)
; CHECK-NOT: {{load float|__hipze_ballot}}
  v_cvt_f32_u32 v1, v0
  s_mov_b32 s12, 0
  s_cmp_eq_u32 s7, 0
  s_cbranch_scc1 again
  s_mov_b32 s12, 8
  v_cmp_gt_u32 vcc, s7, v0
  s_and_saveexec_b64 s[14:15], vcc
  ds_write_b32 v0, v1
  s_mov_b64 exec, s[14:15]
again:
  s_load_dword s13, s[4:5], s12
  s_add_u32 s12, s12, 4
  s_waitcnt lgkmcnt(0)
  v_add_f32 v1, s13, v1
  s_cmp_lt_u32 s12, s6
  s_cbranch_scc1 again
  global_store_dword v0, v1, s[4:5]

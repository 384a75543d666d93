; RUN: translate gfx90a pairs

; Both halves of a wave share a scalar loop and its scalar load. Only the store under EXEC is behind a test for each.
; CHECK-NOT: __hipze_ballot
; CHECK: load float, ptr addrspace(1)
; CHECK-NOT: load float, ptr addrspace(1)
; CHECK-COUNT-2: = fadd float
; CHECK-NOT: = fadd float
; CHECK-NOT: __hipze_ballot
; CHECK-COUNT-2: store
; CHECK-NOT: __hipze_ballot
  v_cvt_f32_u32 v1, v0
  s_mov_b32 s12, 0
again:
  s_load_dword s13, s[4:5], s12
  s_add_u32 s12, s12, 4
  s_waitcnt lgkmcnt(0)
  v_add_f32 v1, s13, v1
  s_cmp_lt_u32 s12, s6
  s_cbranch_scc1 again
  v_cmp_gt_u32 vcc, s7, v0
  s_and_saveexec_b64 s[14:15], vcc
  s_cbranch_execz done
  v_lshlrev_b32 v0, 2, v0
  global_store_dword v0, v1, s[4:5]
done:

; RUN: translate gfx1030 translated
; Another lane may read an idle one, so here the wave branches as a whole.

; CHECK: @__hipze_ballot
; CHECK: br i1
; CHECK: @__hipze_shuffle
  v_cmp_gt_u32 vcc_lo, 5, v0
  s_and_saveexec_b32 s8, vcc_lo
  s_cbranch_execz end
  v_readlane_b32 s9, v0, 20
  v_mov_b32 v1, s9
  global_store_dword v0, v1, s[4:5]
end:

; RUN: translate gfx1030 translated | PER-LANE
; RUN: translate gfx1100 translated | PER-LANE
; RUN: translate gfx1030 translated exact | EXACT
; A lane that would only idle in an `if` skips it by its own bit.

; PER-LANE-NOT: @__hipze_ballot
; PER-LANE: [[IS_IN:%[0-9]+]] = icmp {{.*}} i32 %{{[0-9]+}}, {{[45]}}
; PER-LANE: br i1 [[IS_IN]]
; PER-LANE-NOT: @__hipze_ballot
; EXACT: @__hipze_ballot
  v_cmp_gt_u32 vcc_lo, 5, v0
  s_and_saveexec_b32 s8, vcc_lo
  s_cbranch_execz end
  global_store_dword v0, v0, s[4:5]
end:

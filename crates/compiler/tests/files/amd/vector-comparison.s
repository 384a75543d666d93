; RUN: translate gfx1030 translated
; RUN: translate gfx1100 translated
; A mask whose lanes use only their own bits needs no ballot. One that is used as a number does.

; CHECK-NOT: @__hipze_ballot
; CHECK: select i1 {{.*}}, i32 {{[34]}}, i32 {{[34]}}
; CHECK: store
  v_cmp_gt_u32 vcc_lo, 5, v0
  v_cndmask_b32_e64 v1, 3, 4, vcc_lo
  global_store_dword v0, v1, s[4:5]

; CHECK: [[MASK:%[0-9]+]] = call {{.*}} @__hipze_ballot
; CHECK: store i32 [[MASK]]
  v_cmp_eq_u32 s8, 9, v0
  v_mov_b32 v1, s8
  global_store_dword v0, v1, s[6:7]

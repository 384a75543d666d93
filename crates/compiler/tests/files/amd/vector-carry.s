; RUN: translate gfx1030 translated
; RUN: translate gfx1100 translated
; The two halves of an addition become one again.

; CHECK: load i64
; CHECK-NOT: icmp
; CHECK: [[NEW:%[0-9]+]] = add i64
; CHECK-NEXT: store i64 [[NEW]]
  global_load_dwordx2 v[2:3], v0, s[6:7]
  v_add_co_u32 v2, vcc_lo, v2, 9
  v_add_co_ci_u32 v3, vcc_lo, 3, v3, vcc_lo
  global_store_dwordx2 v0, v[2:3], s[4:5]

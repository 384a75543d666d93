; RUN: translate gfx1030 translated
; The halves of one operand stay together, though the two instructions name them in different places.

; CHECK: [[OLD:%[0-9]+]] = load i64
; CHECK: [[NEW:%[0-9]+]] = add i64 {{.*}}[[OLD]]
; CHECK-NEXT: store i64 [[NEW]]
  global_load_dwordx2 v[2:3], v0, s[6:7]
  v_add_co_u32 v2, vcc_lo, v2, v0
  v_add_co_ci_u32 v3, vcc_lo, 0, v3, vcc_lo
  global_store_dwordx2 v0, v[2:3], s[4:5]

; RUN: translate gfx1030 translated
; RUN: translate gfx1100 translated exact
; A carry that nothing reads costs nothing.

; CHECK: load i64
; CHECK-NOT: {{icmp|ballot}}
; CHECK: store i64
  global_load_dwordx2 v[2:3], v0, s[6:7]
  v_mad_u64_u32 v[4:5], s8, v2, v3, v[2:3]
  global_store_dwordx2 v0, v[4:5], s[4:5]

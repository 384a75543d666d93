; RUN: translate gfx1030 translated
; A literal extends its sign to a signed operand of 64 bits, and only to that.

; CHECK: store i64 -250,
  v_mad_i64_i32 v[2:3], null, 2, 3, 0xffffff00
  global_store_dwordx2 v0, v[2:3], s[4:5]

; CHECK: store i64 4294967046,
  v_mad_u64_u32 v[2:3], null, 2, 3, 0xffffff00
  global_store_dwordx2 v0, v[2:3], s[6:7]

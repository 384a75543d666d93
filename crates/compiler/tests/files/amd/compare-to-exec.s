; RUN: translate gfx1030 translated
; RUN: translate gfx1100 translated

; CHECK: [[IS_IN:%[0-9]+]] = icmp eq i32 %{{[0-9]+}}, 3
; CHECK: br i1 [[IS_IN]]
; CHECK: store i32
  v_cmpx_eq_u32 3, v0
  global_store_dword v0, v0, s[4:5]

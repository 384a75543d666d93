; RUN: translate gfx1030 translated
; RUN: translate gfx1100 translated

; CHECK: [[LANE:%[0-9]+]] = xor i32 %{{[0-9]+}}, 15
; CHECK: @__hipze_shuffle(i32 %{{[0-9]+}}, i32 [[LANE]])
  v_mov_b32_dpp v1, v0 row_mirror row_mask:0xf bank_mask:0xf
  global_store_dword v0, v1, s[4:5]

; RUN: translate gfx1030 translated

; Each lane reads column 0 of the other row.
; CHECK: [[OTHER_ROW:%[0-9]+]] = xor i32 %{{[0-9]+}}, 16
; CHECK: @__hipze_shuffle(i32 %{{[0-9]+}}, i32 [[OTHER_ROW]])
  v_permlanex16_b32 v1, v0, 0, 0
  global_store_dword v0, v1, s[4:5]

; CHECK: [[NEIGHBOUR:%[0-9]+]] = xor i32 %{{[0-9]+}}, 4
; CHECK: @__hipze_shuffle(i32 %{{[0-9]+}}, i32 [[NEIGHBOUR]])
  ds_swizzle_b32 v1, v0 offset:swizzle(SWAP, 4)
  global_store_dword v0, v1, s[6:7]

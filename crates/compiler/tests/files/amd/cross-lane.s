; RUN: translate gfx1030 translated
; RUN: translate gfx1100 translated

; CHECK: [[READ:%[0-9]+]] = call {{.*}} @__hipze_shuffle(i32 %{{[0-9]+}}, i32 3)
; CHECK: store i32 [[READ]]
  v_readlane_b32 s8, v0, 3
  v_mov_b32 v1, s8
  global_store_dword v0, v1, s[4:5]

; The address counts bytes.
; CHECK: @__hipze_shuffle(i32 %{{[0-9]+}}, i32 5)
  v_mov_b32 v1, 20
  ds_bpermute_b32 v1, v1, v0
  global_store_dword v0, v1, s[6:7]

; RUN: translate gfx1030 translated
; A scalar that is spilled to a lane and read back does not go through other lanes.

; CHECK-NOT: @__hipze_shuffle
; CHECK: store i32 11,
  v_writelane_b32 v5, 11, 2
  v_writelane_b32 v5, 12, 3
  v_readlane_b32 s8, v5, 2
  v_mov_b32 v1, s8
  global_store_dword v0, v1, s[4:5]

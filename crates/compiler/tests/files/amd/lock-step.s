; RUN: translate gfx1030 translated | CHECK,NEEDED
; RUN: translate gfx1030 translated exact | CHECK,EXACT
; The pointers may alias, so a store waits for the wave's earlier loads. Two loads need no order.

; CHECK: load i32
; NEEDED-NOT: @__hipze_warp_barrier
; EXACT: @__hipze_warp_barrier
; CHECK: load i32
; CHECK: @__hipze_warp_barrier
; CHECK: store i32
  global_load_dword v1, v0, s[6:7]
  global_load_dword v2, v0, s[6:7] offset:4
  v_add_nc_u32 v1, v1, v2
  global_store_dword v0, v1, s[4:5]

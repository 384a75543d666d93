; RUN: translate gfx1100 translated

; CHECK: @__hipze_shuffle
; CHECK: store i32
  v_add_co_u32_e64_dpp v1, vcc_lo, v0, v0 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1
  v_add_co_ci_u32_e32 v1, vcc_lo, 0, v1, vcc_lo
  global_store_b32 v0, v1, s[4:5]

; RUN: translate gfx1030 translated
; RUN: translate gfx1100 translated

; CHECK: store i32 42,
  v_mov_b32 v1, 21
  s_getpc_b64 s[8:9]
  s_add_u32 s8, s8, double@rel32@lo+4
  s_addc_u32 s9, s9, double@rel32@hi+12
  s_swappc_b64 s[30:31], s[8:9]
  global_store_dword v0, v1, s[4:5]

.pushsection .text.double, "ax"
.type double, @function
double:
  v_add_nc_u32 v1, v1, v1
  s_setpc_b64 s[30:31]
.size double, . - double
.popsection

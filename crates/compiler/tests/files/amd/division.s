; RUN: translate gfx1030 translated | WHOLE
; RUN: translate gfx1030 translated exact | EXACT
; AMD's sequence gives the correctly rounded quotient, so it may become one division.
.amdhsa_float_denorm_mode_32 3

; WHOLE-NOT: @llvm.fma
; WHOLE: [[QUOTIENT:%[0-9]+]] = fdiv float
; WHOLE-NOT: @llvm.fma
; WHOLE: {{store float|bitcast float}} [[QUOTIENT]]
; EXACT-COUNT-5: call float @llvm.fma
  global_load_dword v1, v0, s[4:5]
  global_load_dword v2, v0, s[6:7]
  v_div_scale_f32 v3, null, v2, v2, v1
  v_div_scale_f32 v6, vcc_lo, v1, v2, v1
  v_rcp_f32 v4, v3
  v_fma_f32 v5, -v3, v4, 1.0
  v_fmac_f32 v4, v5, v4
  v_mul_f32 v5, v6, v4
  v_fma_f32 v7, -v3, v5, v6
  v_fmac_f32 v5, v7, v4
  v_fma_f32 v3, -v3, v5, v6
  v_div_fmas_f32 v3, v3, v4, v5
  v_div_fixup_f32 v1, v3, v2, v1
  global_store_dword v0, v1, s[4:5]

; RUN: translate gfx1030 translated
; Both sides write v1, so its old value is dropped, and with it the arithmetic that made it.

; CHECK-NOT: 12345
; CHECK-NOT: @__hipze_ballot
; CHECK: store i32
  v_mul_lo_u32 v1, 12345, v0
  v_cmp_gt_u32 vcc_lo, 5, v0
  s_and_saveexec_b32 s8, vcc_lo
  s_xor_b32 s8, exec_lo, s8
  s_cbranch_execz else
  global_load_dword v1, v0, s[6:7]
else:
  s_andn2_saveexec_b32 s8, s8
  s_cbranch_execz end
  global_load_dword v1, v0, s[6:7] offset:64
end:
  s_or_b32 exec_lo, exec_lo, s8
  global_store_dword v0, v1, s[4:5]

; RUN: translate gfx1030 translated
; A descriptor with a format is no texture object's, and ends the kernel.

; CHECK: call {{.*}}@__hipze_fault(i32 9)
; CHECK-NOT: @__hipze_source_address
  s_load_dwordx4 s[8:11], s[4:5], 0
  s_waitcnt lgkmcnt(0)
  buffer_load_format_x v1, v0, s[8:11], 0 idxen
  v_lshlrev_b32 v0, 2, v0
  global_store_dword v0, v1, s[4:5]

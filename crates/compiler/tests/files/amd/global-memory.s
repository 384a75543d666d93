; RUN: translate gfx1030 translated
; RUN: translate gfx1100 translated
; An access gets the alignment that its address can be shown to have. One that bypasses the cache is volatile.

; CHECK: load <4 x i32>, ptr addrspace({{[14]}}) {{.*}}, align 16
; CHECK: load volatile i32
; CHECK: load i8
; CHECK: sext i8
; CHECK: store <4 x i32> {{.*}}, align 2
  v_lshlrev_b32 v0, 4, v0
  global_load_dwordx4 v[4:7], v0, s[6:7]
  global_load_dword v4, v0, s[6:7] offset:16 glc
  global_load_sbyte v5, v0, s[6:7] offset:21
  global_store_dwordx4 v0, v[4:7], s[4:5] offset:2

; RUN: translate gfx1030 translated
; A flat address may be in any memory.

; CHECK: icmp eq {{.*}}, 65536
; CHECK: @lds
; CHECK: store i32 7, ptr addrspace(4)
  global_load_dwordx2 v[2:3], v0, s[6:7]
  v_mov_b32 v1, 7
  flat_store_dword v[2:3], v1

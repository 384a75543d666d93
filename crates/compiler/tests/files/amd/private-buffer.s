; RUN: translate gfx1030 translated
; gfx10 reaches private memory through the descriptor in s[0:3]. The scalar offset counts the bytes of all lanes.

; CHECK-NOT: alloca
; CHECK: store i32 9, ptr addrspace({{[14]}})
  v_mov_b32 v1, 9
  s_mov_b32 s8, 256
  buffer_store_dword v1, off, s[0:3], s8 offset:4
  buffer_load_dword v2, off, s[0:3], 0 offset:12
  global_store_dword v0, v2, s[4:5]

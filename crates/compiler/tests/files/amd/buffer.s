; RUN: translate gfx1030 translated
; A raw buffer of 8 bytes. What lies past it reads as 0.

; CHECK: load i32
; CHECK-NOT: load i32
; CHECK: store i32 0,
  s_mov_b64 s[8:9], s[6:7]
  s_and_b32 s9, s9, 0xffff
  s_mov_b32 s10, 8
  s_mov_b32 s11, 0x31004000
  buffer_load_dwordx2 v[2:3], off, s[8:11], 0 offset:4
  global_store_dword v0, v2, s[4:5]
  global_store_dword v0, v3, s[4:5] offset:4

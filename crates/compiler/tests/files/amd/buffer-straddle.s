; RUN: translate gfx1030 translated | GFX10
; RUN: translate gfx1100 translated | GFX11
; A word that starts inside a buffer and ends outside is read before gfx11, and is 0 from then on.

; GFX10: load i32
; GFX11-NOT: load i32
; GFX11: store i32 0,
  s_mov_b64 s[8:9], s[6:7]
  s_and_b32 s9, s9, 0xffff
  s_mov_b32 s10, 6
  s_mov_b32 s11, 0x31004000
  buffer_load_dword v2, off, s[8:11], 0 offset:4
  global_store_dword v0, v2, s[4:5]

; RUN: fails translate gfx1030 translated
; The kernel makes this descriptor itself.

; CHECK: its descriptor is not known to be that of a texture object
  s_mov_b32 s8, 0x1000
  s_mov_b32 s9, 0
  s_mov_b32 s10, 4
  s_mov_b32 s11, 0
  buffer_load_format_x v1, v0, s[8:11], 0 idxen
  v_lshlrev_b32 v0, 2, v0
  global_store_dword v0, v1, s[4:5]

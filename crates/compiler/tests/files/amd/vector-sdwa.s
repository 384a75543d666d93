; RUN: translate gfx1030 translated
; Byte 1 of 0x1122ff44 is -1. The sum replaces only the high word of the destination.

; CHECK: store i32 314556,
  v_mov_b32 v1, 0x1122ff44
  v_mov_b32 v2, 5
  v_mov_b32 v3, 0xaabbccbc
  v_add_nc_u32_sdwa v3, sext(v1), v2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1 src1_sel:DWORD
  global_store_dword v0, v3, s[4:5]

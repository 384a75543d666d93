// Reads and writes at and past the end of a buffer of 16 words. What it has read goes to the rows of 32 words after the first.
  s_load_dwordx2 s[0:1], s[0:1], 0
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
  s_mov_b64 s[4:5], s[0:1]
  s_mov_b32 s6, 64
  s_mov_b32 s7, 0x31004000
  s_mov_b32 s8, 8
  buffer_load_dwordx4 v[1:4], v0, s[4:7], s8 offen offset:4
  v_mov_b32 v5, 5
  buffer_load_short_d16_hi v5, v0, s[4:7], 0 offen
  v_mov_b32 v6, -4
  buffer_load_dword v6, v6, s[4:7], 0 offen offset:8
  v_mov_b32 v8, 100
  v_mov_b32 v9, 3
  buffer_atomic_cmpswap v[8:9], v0, s[4:7], 0 offen glc
  v_mov_b32 v10, 77
  v_mov_b32 v11, 88
  buffer_store_dwordx2 v[10:11], v0, s[4:7], 0 offen offset:60
  s_waitcnt vmcnt(0)
  v_add3_u32 v1, v1, v2, v3
  v_add3_u32 v1, v1, v4, v6
  v_add_nc_u32 v8, v8, v9
  global_store_dword v0, v1, s[0:1] offset:128
  global_store_dword v0, v5, s[0:1] offset:256
  global_store_dword v0, v8, s[0:1] offset:384
  s_endpgm

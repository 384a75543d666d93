// Loads straight into shared memory from the first row of 64 words, and copies what arrives there to the next rows.
  s_load_dwordx2 s[4:5], s[0:1], 0
  v_lshlrev_b32 v1, 2, v0
  v_xor_b32 v2, 252, v1
  v_mov_b32 v3, -5
  ds_write_b32 v1, v3 offset:256
  s_waitcnt lgkmcnt(0)

  // A buffer of 40 words. The instruction's offset counts in both memories, and the scalar one only in the buffer.
  s_mov_b32 s6, 160
  s_mov_b32 s7, 0x20000
  s_mov_b32 m0, 504
  buffer_load_dword v1, s[4:7], 4 offen offset:8 lds
  // Each byte fills a word, but only in the active lanes.
  s_movk_i32 m0, 256
  v_cmpx_ne_u32 vcc, 33, v0
#ifdef __gfx942__
  global_load_lds_sbyte v2, s[4:5]
#else
  global_load_sbyte v2, s[4:5] lds
#endif
  s_mov_b64 exec, -1
  s_waitcnt vmcnt(0)

  ds_read2st64_b32 v[4:5], v2 offset0:1 offset1:2
  s_waitcnt lgkmcnt(0)
  global_store_dword v2, v4, s[4:5] offset:256
  global_store_dword v2, v5, s[4:5] offset:512
  s_endpgm

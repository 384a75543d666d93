// Multiplies 32 numbers by FACTOR, on a way through shared memory. Like much hand-written code, it gives its symbol no
// size, jumps by a distance that it computes, calls one of its own labels through a pointer, and counts on the hardware
// to drop a write past the end of shared memory and to read zeros there.
  s_load_dwordx2 s[0:1], s[0:1], 0
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
  global_load_dword v1, v0, s[0:1]
  s_waitcnt vmcnt(0)
  s_getpc_b64 s[6:7]
1:
  s_cmp_eq_u64 s[0:1], 0
  s_cbranch_scc0 2f
  s_add_u32 s6, s6, clear - 1b
  s_addc_u32 s7, s7, 0
  s_branch 3f
2:
  s_add_u32 s6, s6, multiply - 1b
  s_addc_u32 s7, s7, 0
3:
  s_swappc_b64 s[8:9], s[6:7]
  s_getpc_b64 s[2:3]
  s_add_i32 s4, 0x80, -16
  s_add_u32 s2, s2, s4
  s_addc_u32 s3, s3, 0
  s_setpc_b64 s[2:3]
.fill (0x70 - 20) / 4, 4, 0xbf810000
  ds_write_b32 v0, v1
  v_add_nc_u32 v2, 0xf00000, v0
  ds_write_b32 v2, v0
  ds_read_b32 v2, v2
  ds_read_b32 v1, v0
  s_waitcnt lgkmcnt(0)
  v_add_nc_u32 v1, v1, v2
  global_store_dword v0, v1, s[0:1]
  s_endpgm
clear:
  v_mov_b32 v1, 0
  s_setpc_b64 s[8:9]
multiply:
  v_mul_lo_u32 v1, v1, FACTOR
  s_setpc_b64 s[8:9]

// Kernels for 64 lanes that compute with what has no value. Each writes 7 to its lane's word, whatever registers and memory hold.
  s_load_dwordx2 s[4:5], s[0:1], 0
  v_lshlrev_b32 v1, 2, v0
  v_mov_b32 v2, 7
  s_waitcnt lgkmcnt(0)

#if defined(CASE_unset_condition) || defined(CASE_unset_stack) || defined(CASE_unset_array)
#ifndef CASE_unset_condition
  s_mov_b32 s8, 8
  scratch_load_dword v9, off, s8
  s_waitcnt vmcnt(0)
#endif
  v_cmp_eq_u32 vcc, 5, v9
  s_and_saveexec_b64 s[6:7], vcc
  global_store_dword v1, v2, s[4:5]
  s_xor_b64 exec, exec, s[6:7]

#elif defined(CASE_unset_scalar)
  v_readlane_b32 s6, v9, 3
  s_cmp_eq_u32 s6, 5
  s_cbranch_scc1 1f
  global_store_dword v1, v2, s[4:5] offset:256
1:

#elif defined(CASE_idle_lane)
  // The lane that keeps a spilled scalar is switched off where that is written.
  s_load_dword s8, s[4:5], 256
  s_waitcnt lgkmcnt(0)
  v_cmp_lt_u32 vcc, s8, v0
  s_and_saveexec_b64 s[6:7], vcc
  s_cbranch_execz 1f
  global_store_dword v1, v2, s[4:5] offset:512
  s_load_dword s9, s[4:5], 260
  s_waitcnt lgkmcnt(0)
  s_add_u32 s9, s9, 7
  v_writelane_b32 v9, s9, 0
1:
  s_or_b64 exec, exec, s[6:7]
  v_readlane_b32 s9, v9, 0
  v_mov_b32 v2, s9
#endif

  global_store_dword v1, v2, s[4:5]
#ifdef CASE_unset_array
  s_mov_b64 exec, -1
  v_and_b32 v3, 12, v1
  scratch_store_dword v3, v0, off
  scratch_load_dword v4, off, s8
  s_waitcnt vmcnt(0)
  global_store_dword v1, v4, s[4:5] offset:256
#endif
  s_endpgm

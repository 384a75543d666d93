; RUN: translate gfx90a pairs

; The arguments' address reaches memory, so each lane keeps a copy of them there. The loop's bound does not come from
; that copy, so the whole wave goes round together, and shares the loop's counter.

; CHECK: phi i32
; CHECK-NOT: phi i32
  v_lshlrev_b32 v0, 2, v0
  v_mov_b32 v1, s1
  global_store_dword v0, v1, s[6:7]
  s_load_dword s14, s[0:1], 8
  s_waitcnt lgkmcnt(0)
  s_mov_b32 s12, 0
again:
  v_mul_f32 v1, v1, v1
  s_add_u32 s12, s12, 1
  s_cmp_lt_u32 s12, s14
  s_cbranch_scc1 again
  global_store_dword v0, v1, s[4:5]

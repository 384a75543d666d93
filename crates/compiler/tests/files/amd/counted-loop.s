; RUN: translate gfx1030 tidy

; A loop that AMD's compiler has kept stays one. Its counter is known not to wrap, so the load's offset is a constant.
; CHECK: phi i32
; CHECK: getelementptr {{.*}}ptr addrspace(3) %{{.*}}, i64 256
; CHECK: load i32, ptr addrspace(3)
; CHECK-NOT: load i32, ptr addrspace(3)
  v_lshlrev_b32 v1, 2, v0
  ds_write_b32 v1, v0
  s_barrier
  s_mov_b32 s12, 0
again:
  v_mov_b32 v2, s12
  ds_read_b32 v2, v2 offset:256
  s_add_u32 s12, s12, 12
  v_mul_lo_u32 v0, v0, v2
  s_cmp_lg_u32 s12, 48
  s_cbranch_scc1 again
  global_store_dword v1, v0, s[4:5]

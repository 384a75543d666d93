; RUN: translate gfx1030 amd-ranges
; In hand-written code, an address of shared memory is tested unless it is known to be inside. Here the first reaches the
; last of 256 bytes, and the second passes it.
.set HAND_WRITTEN, 1

; CHECK: br i1 true
; CHECK: load i32, ptr addrspace(3)
; CHECK: icmp ult
; CHECK: load i32, ptr addrspace(3)
  v_and_b32 v1, 15, v0
  v_lshlrev_b32 v1, 2, v1
  s_mov_b32 s8, 0
.Lround:
  ds_read_b32 v2, v1 offset:64
  ds_read_b32 v3, v1 offset:68
  v_xor_b32 v1, 128, v1
  global_store_dwordx2 v0, v[2:3], s[4:5]
  s_add_u32 s8, s8, 1
  s_cmp_lt_u32 s8, s6
  s_cbranch_scc1 .Lround

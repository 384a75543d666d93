; RUN: translate gfx1030 translated
; RUN: translate gfx1100 translated

; CHECK: store i32 {{.*}}, ptr addrspace(3)
; CHECK: @__hipze_barrier()
; CHECK: load i32, ptr addrspace(3) getelementptr {{.*}}@lds, i64 8)
; CHECK: load i32, ptr addrspace(3) getelementptr {{.*}}@lds, i64 20)
  v_lshlrev_b32 v1, 2, v0
  ds_write_b32 v1, v0
  s_barrier
  v_mov_b32 v2, 0
  ds_read2_b32 v[2:3], v2 offset0:2 offset1:5
  global_store_dwordx2 v1, v[2:3], s[4:5]

; RUN: translate gfx1100 translated

; CHECK-NOT: alloca
; CHECK: store i32 9, ptr addrspace({{[14]}})
  v_mov_b32 v1, 9
  scratch_store_b32 off, v1, off offset:12
  scratch_load_b32 v2, off, off offset:12
  global_store_b32 v0, v2, s[4:5]

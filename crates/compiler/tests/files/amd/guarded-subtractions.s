; RUN: translate gfx1200 translated

; CHECK: atomicrmw usub_sat ptr addrspace({{[14]}}) {{.*}}, i32 3 monotonic
; CHECK: atomicrmw usub_cond ptr addrspace({{[14]}}) {{.*}}, i32 3 monotonic
; CHECK: atomicrmw usub_sat ptr addrspace(3)
; CHECK: atomicrmw usub_cond ptr addrspace(3)
  v_mov_b32 v2, 3
  global_atomic_sub_clamp_u32 v0, v2, s[4:5]
  global_atomic_cond_sub_u32 v1, v0, v2, s[4:5] th:TH_ATOMIC_RETURN
  ds_sub_clamp_u32 v0, v1
  ds_cond_sub_u32 v0, v1

; RUN: translate gfx1030 translated
; RUN: translate gfx1100 translated

; CHECK: atomicrmw umax ptr addrspace({{[14]}}) {{.*}}, i32 3 monotonic
; CHECK: cmpxchg ptr addrspace({{[14]}}) {{.*}}, i32 4, i32 3 monotonic
; CHECK: atomicrmw add ptr addrspace(3) {{.*}} syncscope("workgroup") monotonic
  v_mov_b32 v2, 3
  v_mov_b32 v3, 4
  global_atomic_umax v0, v2, s[4:5]
  global_atomic_cmpswap v1, v0, v[2:3], s[4:5] glc
  ds_add_u32 v0, v1

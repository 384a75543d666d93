; RUN: translate gfx1201 emitted

; CHECK: fence acq_rel
; CHECK-NOT: fence
; CHECK: atomicrmw add
; CHECK: fence seq_cst
  global_wb scope:SCOPE_SYS
  s_wait_storecnt 0
  global_atomic_add_u32 v1, v0, v0, s[4:5] th:TH_ATOMIC_RETURN scope:SCOPE_DEV
  global_inv scope:SCOPE_DEV

; CHECK: load volatile
; CHECK: fence syncscope("workgroup")
  global_load_b32 v1, v0, s[6:7] scope:SCOPE_SE
  global_inv scope:SCOPE_SE

; CHECK: call {{.*}} @__hipze_barrier
; CHECK-NOT: fence
; CHECK-NOT: call {{.*}} @__hipze_barrier
  s_barrier_signal -1
  s_barrier_wait -1
  global_inv scope:SCOPE_SE

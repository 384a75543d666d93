; RUN: translate gfx1100 translated
; Newer compilers let the wait in front of a barrier serve a wider release after it.

; CHECK: store i32 1,
; CHECK: fence acq_rel{{$}}
; CHECK: @__hipze_barrier
; CHECK: atomicrmw add
  v_mov_b32 v1, 1
  global_store_b32 v0, v1, s[4:5]
  s_waitcnt_vscnt null, 0
  s_barrier
  buffer_gl0_inv
  global_atomic_add_u32 v0, v1, s[6:7]

; RUN: translate gfx942 amd-releases

; A plain store would need a write-back, so this wait is only for the load.
; CHECK: store i32
; CHECK-NOT: fence
; CHECK: atomicrmw
  global_store_dword v0, v0, s[4:5]
  global_load_dword v1, v0, s[6:7]
  s_waitcnt vmcnt(0)
  global_atomic_add v0, v1, s[6:7]

; This one can only be for the atomic.
; CHECK: fence release
; CHECK: atomicrmw
  s_waitcnt vmcnt(0)
  global_atomic_add v0, v1, s[4:5]

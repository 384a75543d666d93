; RUN: translate gfx90a amd-releases

; A wait is a release only after a write that no fence has followed.
; CHECK-NOT: fence
; CHECK: store i32
; CHECK: fence release
; CHECK-NOT: fence
; CHECK: atomicrmw
  global_load_dword v1, v0, s[4:5]
  s_waitcnt vmcnt(0)
  global_store_dword v0, v1, s[4:5]
  s_waitcnt lgkmcnt(0)
  s_waitcnt vmcnt(0)
  s_waitcnt vmcnt(0)
  global_atomic_add v0, v1, s[6:7]

; A load that bypasses the cache must not pass the write.
; CHECK-NOT: fence release
; CHECK: fence seq_cst
; CHECK: load volatile
; CHECK-NOT: fence release
; CHECK: fence seq_cst
  s_waitcnt vmcnt(0)
  global_load_dword v1, v0, s[6:7] glc
  s_waitcnt vmcnt(0)
  buffer_wbinvl1_vol

; RUN: translate gfx942 amd-releases

; A wait orders a store that bypasses the caches.
; CHECK: store i32
; CHECK: fence release
; CHECK: store i32
  global_store_dword v0, v0, s[4:5] sc1
  s_waitcnt vmcnt(0)
  global_store_dword v0, v0, s[6:7] sc1

; RUN: translate gfx90a amd-releases
; RUN: translate gfx908 amd-releases | OLD

; The wait for a load may also be a release, but on gfx90a not one for the host.
; CHECK: store i32
; CHECK-NOT: fence
; CHECK: load i32
; CHECK: fence syncscope("device") release
; OLD-NOT: fence syncscope
; OLD: fence release
  global_store_dword v0, v0, s[4:5]
  global_load_dword v1, v0, s[6:7]
  s_waitcnt vmcnt(0)

; That of a volatile store is.
; CHECK: store {{.*}}i32
; CHECK: fence release
; OLD: fence release
  global_store_dword v0, v1, s[4:5]
  s_waitcnt vmcnt(0)
  global_store_dword v0, v1, s[6:7]

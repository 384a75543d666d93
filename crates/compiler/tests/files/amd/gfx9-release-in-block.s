; RUN: translate gfx90a translated

; Another wave may be polling the shared word, and nothing shows whether its store was a release.
; CHECK: store i32 {{.*}} addrspace({{1|4}})
; CHECK: @__hipze_warp_barrier
; CHECK: fence syncscope("workgroup") release
; CHECK: store {{.*}}i32
  global_store_dword v0, v0, s[4:5]
  ds_write_b32 v0, v0
  ds_read_b32 v1, v0 offset:4
  global_store_dword v0, v1, s[6:7]

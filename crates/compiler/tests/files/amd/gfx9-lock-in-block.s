; RUN: translate gfx90a amd-block-releases

; Another wave may be trying to take the lock in shared memory.
; CHECK: cmpxchg
; CHECK: store i32
; CHECK: fence syncscope("workgroup") release
; CHECK: atomicrmw xchg
  ds_cmpst_rtn_b32 v1, v0, v0, v0
  global_store_dword v0, v1, s[4:5]
  ds_wrxchg_rtn_b32 v1, v0, v0

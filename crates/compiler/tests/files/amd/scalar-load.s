; RUN: translate gfx1030 translated
; RUN: translate gfx1100 translated

; CHECK: getelementptr i8, ptr addrspace(1) {{.*}}, i64 16
; CHECK: getelementptr {{.*}}, i64 4
; CHECK: [[WORD:%[0-9]+]] = load i32
; CHECK: store i32 [[WORD]]
  s_load_dwordx2 s[8:9], s[6:7], 16
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v1, s9
  global_store_dword v0, v1, s[4:5]

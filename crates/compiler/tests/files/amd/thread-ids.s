; RUN: translate gfx1030 translated | CHECK,APART
; RUN: translate gfx1100 translated | CHECK,PACKED
.amdhsa_system_vgpr_workitem_id 1

; CHECK: [[X:%[0-9]+]] = call {{.*}} @__hipze_thread_idx(i32 0)
; APART: store i32 [[X]]
; PACKED: [[Y:%[0-9]+]] = call {{.*}} @__hipze_thread_idx(i32 1)
; PACKED: shl {{.*}} i32 [[Y]], 10
  v_mov_b32 v2, 0
  global_store_dword v2, v0, s[4:5]

; RUN: translate gfx906 emitted
; RUN: fails translate gfx900 emitted | OLDER

; CHECK: [[INDEX:%.*]] = and i32 %{{.*}}, 255
; CHECK: icmp eq i32 %{{.*}}, 31
  s_set_gpr_idx_on s2, gpr_idx(SRC0)
  v_mov_b32 v1, v8
  s_set_gpr_idx_off
  global_store_dword v0, v1, s[4:5]

; OLDER: `v_add_u32{{.*}}` at 0x{{.*}}: it is not supported while registers are indexed
.if .amdgcn.gfx_generation_stepping == 0
  s_set_gpr_idx_on s2, gpr_idx(DST)
  v_add_u32 v1, v8, v2
  s_set_gpr_idx_off
.endif

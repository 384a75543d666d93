; RUN: translate gfx1030 translated
; RUN: translate gfx1100 translated

; The modifiers cross the first source's halves: 2 + 16 is low, and 1 + 32 high.
; CHECK: store i32 2162706,
  v_mov_b32 v1, 0x00020001
  v_mov_b32 v2, 0x00200010
  v_pk_add_u16 v1, v1, v2 op_sel:[1,0] op_sel_hi:[0,1]
  global_store_dword v0, v1, s[4:5]

; The high half of v1 is 2.0, and the result 9.0.
; CHECK: store i32 1091567616,
  v_mov_b32 v1, 0x40003c00
  v_fma_mix_f32 v1, v1, 4.0, 1.0 op_sel:[1,0,0] op_sel_hi:[1,0,0]
  global_store_dword v0, v1, s[6:7]

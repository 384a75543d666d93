; RUN: translate gfx1030 translated
; RUN: translate gfx1100 translated

; CHECK: [[SIZE:%[0-9]+]] = call float @llvm.fabs.f32
; CHECK: fsub float 2.0{{.*}}, [[SIZE]]
; CHECK: @llvm.maxnum.f32({{.*}}, float 0.0
; CHECK: @llvm.minnum.f32({{.*}}, float 1.0
; CHECK: @llvm.usub.sat.i32
  global_load_dword v1, v0, s[6:7]
  v_add_f32_e64 v1, -|v1|, 2.0 clamp
  v_sub_nc_u32_e64 v1, v1, 5 clamp
  global_store_dword v0, v1, s[4:5]

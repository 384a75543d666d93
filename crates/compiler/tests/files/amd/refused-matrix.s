; RUN: fails translate gfx942 translated

; CHECK: `v_smfmac_f32_16x16x32_f16 {{.*}}` at 0x{{.*}}: it is not supported
  v_smfmac_f32_16x16x32_f16 v[0:3], v[8:9], v[16:19], v20

; RUN: fails translate gfx1100 translated

; CHECK: matrix instructions are not supported
  v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]

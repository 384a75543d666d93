; RUN: fails translate gfx1030 translated

; CHECK: `ds_write_b32 v0, v0 gds` at {{.*}}: the modifier gds is not supported
  ds_write_b32 v0, v0 gds

; RUN: fails translate gfx1030 translated
; Its name only resembles that of a row.

; CHECK: `s_cmovk_i32 s8, 0x1` at 0x{{[0-9a-f]+}}: it is not supported
  s_cmovk_i32 s8, 1

; RUN: translate gfx1201 translated

; An address on the device may have more than 48 bits.
; CHECK: @__hipze_segment
; CHECK-NOT: {{ashr|sext}}
; CHECK: store i32
  s_getpc_b64 s[0:1]
  s_sext_i32_i16 s1, s1
  v_mov_b32 v1, s1
  global_store_b32 v0, v1, s[4:5]

; RUN: translate gfx1030 translated

; CHECK: @__hipze_fault
  s_trap 2

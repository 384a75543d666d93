; RUN: translate gfx1030 finish

; CHECK: @__hipze_fault
  s_trap 2

; RUN: fails translate gfx1201 translated

; CHECK: s_barrier_wait 3{{.*}}only the barrier of the whole block
  s_barrier_signal 3
  s_barrier_wait 3

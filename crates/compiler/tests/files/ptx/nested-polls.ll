; RUN: ptx
; The outer of two polling loops lets the warp's other lanes run.

; CHECK: nanosleep
define spir_kernel void @k(ptr addrspace(1) %outer_flag, ptr addrspace(1) %inner_flag) {
entry:
  br label %outer
outer:
  store volatile i32 1, ptr addrspace(1) %outer_flag
  br label %inner
inner:
  %first = load volatile i32, ptr addrspace(1) %inner_flag
  %waits = icmp eq i32 %first, 0
  br i1 %waits, label %inner, label %latch
latch:
  %second = load volatile i32, ptr addrspace(1) %outer_flag
  %repeats = icmp eq i32 %second, 0
  br i1 %repeats, label %outer, label %end
end:
  ret void
}

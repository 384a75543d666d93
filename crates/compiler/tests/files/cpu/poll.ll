; RUN: cpu normal-form 3
; A loop that polls gives way to other warps.

; CHECK: call void @cpu.yield()
; CHECK: load volatile i32
define spir_kernel void @k(ptr addrspace(1) %flag) {
entry:
  br label %loop
loop:
  %seen = load volatile i32, ptr addrspace(1) %flag
  %is_clear = icmp eq i32 %seen, 0
  br i1 %is_clear, label %loop, label %end
end:
  ret void
}

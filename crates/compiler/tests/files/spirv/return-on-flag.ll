; RUN: adapt
; Another block may set the flag while this one's warps read it, so some may return and others not.

declare void @__hipze_barrier()

; CHECK: OpAtomicIAdd
define spir_kernel void @k(ptr addrspace(1) %flag) {
entry:
  %value = load i32, ptr addrspace(1) %flag
  %is_set = icmp ne i32 %value, 0
  br i1 %is_set, label %end, label %work
work:
  call void @__hipze_barrier()
  br label %end
end:
  ret void
}

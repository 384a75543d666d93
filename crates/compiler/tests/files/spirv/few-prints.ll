; RUN: adapt
; A subroutine would give this kernel narrower sub-groups on Intel's GPUs.

declare i32 @printf(ptr addrspace(4), ...)

; CHECK: write_record
; CHECK-NOT: DontInline
define spir_kernel void @k(ptr addrspace(4) %format) {
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 1)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 2)
  ret void
}

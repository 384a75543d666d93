; RUN: adapt
; A subroutine would give this kernel, which needs no warps, narrower sub-groups on Intel's GPUs.

declare i32 @printf(ptr addrspace(4), ...)

; CHECK: write_record
; CHECK-NOT: DontInline
define spir_kernel void @k(ptr addrspace(4) %format) {
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 1)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 2)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 3)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 4)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 5)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 6)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 7)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 8)
  ret void
}

; RUN: adapt
; Intel's compiler is told not to copy the writer of records to each of many calls.

declare i32 @printf(ptr addrspace(4), ...)
declare i32 @__hipze_ballot(i1)

; CHECK: OpName [[WRITER:%[0-9]+]] {{.*}}write_record
; CHECK: [[WRITER]] = OpFunction {{.*}} DontInline
define spir_kernel void @k(ptr addrspace(4) %format, i1 %vote) {
  %votes = call i32 @__hipze_ballot(i1 %vote)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 %votes)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 2)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 3)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 4)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 5)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 6)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 7)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 8)
  ret void
}

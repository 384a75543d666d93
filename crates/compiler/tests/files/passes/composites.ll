; RUN: passes composites

; CHECK: load i32, ptr addrspace(1) %from, align 8
; CHECK: getelementptr inbounds i8, ptr addrspace(1) %from, i64 8
; CHECK-NEXT: load double
; CHECK: store i32 7, ptr addrspace(1) %to
; CHECK: store double
define spir_kernel void @k(ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %record = load { i32, double }, ptr addrspace(1) %from
  %changed = insertvalue { i32, double } %record, i32 7, 0
  store { i32, double } %changed, ptr addrspace(1) %to
  ret void
}

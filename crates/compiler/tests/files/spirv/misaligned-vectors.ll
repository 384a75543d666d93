; RUN: adapt
; Intel's compiler loses a load of 64-bit members that is not aligned to 4 bytes.

; CHECK-DAG: [[LONG:%[0-9]+]] = OpTypeInt 64
; CHECK-DAG: [[PAIR:%[0-9]+]] = OpTypeVector [[LONG]] 2
; CHECK: [[FIRST:%[0-9]+]] = OpLoad [[LONG]] %{{[0-9]+}} Aligned 2
; CHECK: [[SECOND:%[0-9]+]] = OpLoad [[LONG]] %{{[0-9]+}} Aligned 2
; CHECK: [[WHOLE:%[0-9]+]] = OpCompositeConstruct [[PAIR]] [[FIRST]] [[SECOND]]
; CHECK: OpStore %{{[0-9]+}} [[WHOLE]]
; CHECK: OpLoad [[PAIR]] %{{[0-9]+}} Aligned 4
define spir_kernel void @k(ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %misaligned = load <2 x i64>, ptr addrspace(1) %from, align 2
  store <2 x i64> %misaligned, ptr addrspace(1) %to, align 16
  %next = getelementptr i8, ptr addrspace(1) %from, i64 64
  %aligned = load <2 x i64>, ptr addrspace(1) %next, align 4
  store <2 x i64> %aligned, ptr addrspace(1) %from, align 16
  ret void
}

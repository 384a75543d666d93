; RUN: adapt
; In a kernel that polls 16 bytes, both that load and a store of 16 bytes stay whole at an aligned address.

; CHECK-COUNT-2: OpFunctionCall
; CHECK: OpBranchConditional
; CHECK: OpLoad {{.*}} Volatile|Aligned 16
; CHECK: OpBranchConditional
; CHECK: OpStore {{.*}} Volatile|Aligned 16
define spir_kernel void @k(ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %state = load volatile <4 x i32>, ptr addrspace(1) %from, align 4
  store <4 x i32> %state, ptr addrspace(1) %to, align 1
  ret void
}

; RUN: passes prepare
; Kernels and the variables that the host may name stay visible. Arguments are laid out as C does.

; CHECK: @named = addrspace(1) externally_initialized global
; CHECK: @unnamed = internal addrspace(1) global
@named = addrspace(1) externally_initialized global i32 1
@unnamed = addrspace(1) global i32 2

; CHECK: define internal spir_func void @helper
define void @helper() {
  ret void
}

; CHECK: define spir_kernel void @k
; CHECK: call void @llvm.memcpy
; CHECK: "arguments":[{"offset":0,"size":1},{"offset":8,"size":8},{"offset":16,"size":12},{"offset":32,"size":16}]
define spir_kernel void @k(i8 %a, ptr addrspace(1) %b, ptr byval([3 x i32]) align 4 %c, i128 %d) {
  ret void
}

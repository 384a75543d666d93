; RUN: passes address-spaces

@tile = addrspace(3) global [8 x i32] undef

; CHECK: load i32, ptr addrspace(1) %in, align 4, !invariant.load
; CHECK: store volatile i32 %value, ptr addrspace(3) @tile
; CHECK: store i32 %value, ptr addrspace(1)
define spir_kernel void @k(ptr addrspace(1) noalias readonly %in, i64 %address) {
  %generic = addrspacecast ptr addrspace(1) %in to ptr addrspace(4)
  %value = load i32, ptr addrspace(4) %generic
  store volatile i32 %value, ptr addrspace(4) addrspacecast (ptr addrspace(3) @tile to ptr addrspace(4))
  %from_host = inttoptr i64 %address to ptr addrspace(4)
  store i32 %value, ptr addrspace(4) %from_host
  ret void
}

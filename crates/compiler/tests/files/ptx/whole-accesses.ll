; RUN: ptx
; A volatile load of 16 bytes, and a store beside it, go in one piece at an aligned address, though they promise less.

; CHECK-DAG: ld.volatile.global.v4.b32
; CHECK-DAG: st.volatile.global.v4.b32
define spir_kernel void @k(ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %record = load volatile <4 x i32>, ptr addrspace(1) %from, align 4
  store <4 x i32> %record, ptr addrspace(1) %to, align 4
  ret void
}

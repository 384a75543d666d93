; RUN: ptx
; PTX cannot declare 64 KiB, so they move to dynamic shared memory.

@tile = addrspace(3) global [16384 x i32] undef

; CHECK: .extern .shared {{.*}} dynamic_shared[]
; CHECK-NOT: [65536]
; CHECK: st.volatile.shared
define spir_kernel void @k(i32 %index) {
  %element = getelementptr i32, ptr addrspace(3) @tile, i32 %index
  store volatile i32 1, ptr addrspace(3) %element
  ret void
}

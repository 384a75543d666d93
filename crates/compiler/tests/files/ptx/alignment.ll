; RUN: ptx
; An access that promises no alignment is tested, and most often goes in one piece.

; CHECK: and.b{{32|64}} {{.*}}, 3;
; CHECK-DAG: st.global.b32
; CHECK-DAG: st.global.b8
define spir_kernel void @k(ptr addrspace(1) %out, i32 %value) {
  store i32 %value, ptr addrspace(1) %out, align 1
  ret void
}

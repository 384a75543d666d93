; RUN: fails passes verify | TYPE
; RUN: fails passes integers verify | OPERATION

; TYPE: cannot compile k: no device has a type in {{.*}}i24
; OPERATION: cannot compile k: no device has the operation in {{.*}}frem
define spir_kernel void @k(i32 %a, float %b) {
  trunc i32 %a to i24
  frem float %b, %b
  ret void
}

; RUN: passes printf

declare i32 @printf(ptr addrspace(4), ...)

; CHECK-LABEL: @k
; CHECK: alloca [2 x i64]
; CHECK: zext i32 %number to i64
; CHECK: bitcast double %real to i64
; CHECK: call spir_func i32 @__hipze_printf(ptr addrspace(4) %format, {{.*}}, i32 2)
; CHECK: call spir_func i32 @__hipze_printf_counted(ptr addrspace(4) %format, {{.*}}, i32 0)
define spir_kernel void @k(ptr addrspace(4) %format, i32 %number, double %real, ptr addrspace(1) %out) {
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 %number, double %real)
  %count = call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format)
  store i32 %count, ptr addrspace(1) %out
  ret void
}

; RUN: passes recursion

; CHECK-LABEL: define {{.*}} @factorial(
; CHECK: call spir_func void @factorial.machine
; CHECK-LABEL: define {{.*}} @factorial.machine
; CHECK: !hipze.stack
; CHECK: @__hipze_extra_stack_words
; CHECK: @__hipze_fault
; CHECK-NOT: call {{.*}}@factorial
define i32 @factorial(i32 %n) {
  %is_last = icmp ult i32 %n, 2
  br i1 %is_last, label %last, label %deeper
last:
  ret i32 1
deeper:
  %less = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %less)
  %product = mul i32 %rest, %n
  ret i32 %product
}

define spir_kernel void @k(i32 %n) {
  call i32 @factorial(i32 %n)
  ret void
}

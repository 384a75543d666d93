; RUN: passes function-pointers

define i32 @fits(i32 %a) {
  ret i32 %a
}

define void @has_another_type() {
  ret void
}

; CHECK-LABEL: @k
; CHECK: select i1 %condition, ptr inttoptr (i64 16 to ptr), ptr inttoptr (i64 32 to ptr)
; CHECK: switch i32
; CHECK-NEXT: i32 16, label
; CHECK-NEXT: ]
; CHECK-DAG: call spir_func i32 @fits(i32 5)
; CHECK-DAG: @__hipze_fault
define spir_kernel void @k(i1 %condition) {
  %target = select i1 %condition, ptr @fits, ptr @has_another_type
  call i32 %target(i32 5)
  ret void
}

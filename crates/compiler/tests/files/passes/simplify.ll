; RUN: passes simplify
; Calls are resolved, and code that cannot run goes before anything would refuse it.

; CHECK-NOT: @undefined
; CHECK: store i32 7
; CHECK-NOT: @undefined
declare i32 @undefined()

define i32 @choose(i1 %is_odd) {
  br i1 %is_odd, label %odd, label %plain
odd:
  %result = call i32 @undefined()
  ret i32 %result
plain:
  ret i32 7
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %value = call i32 @choose(i1 false)
  store i32 %value, ptr addrspace(1) %out
  ret void
}

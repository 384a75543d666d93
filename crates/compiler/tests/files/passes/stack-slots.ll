; RUN: passes stack-slots

; CHECK: entry:
; CHECK-NEXT: %first = alloca
; CHECK-NEXT: %second = alloca
define spir_kernel void @k() {
entry:
  %first = alloca i32
  br label %later
later:
  %second = alloca i64
  ret void
}

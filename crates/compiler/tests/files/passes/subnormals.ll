; RUN: passes subnormals flushes
; Arithmetic takes a subnormal operand as zero. A result that is flushed already is not tested again.

; CHECK-LABEL: @flushing
; CHECK: call float @llvm.fabs.f32(float %a)
; CHECK: [[A:%[0-9]+]] = select i1 {{.*}}, float %a,
; CHECK: %sum = fadd float [[A]], 1.0
; CHECK: [[SUM:%[0-9]+]] = select i1 {{.*}}, float %sum,
; CHECK-NEXT: %product = fmul float [[SUM]], 3.0
define float @flushing(float %a) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %sum = fadd float %a, 1.0
  %product = fmul float %sum, 3.0
  ret float %product
}

; CHECK-LABEL: @keeping
; CHECK-NEXT: fadd float %a, 1.0
; CHECK-NEXT: ret
define float @keeping(float %a) {
  %sum = fadd float %a, 1.0
  ret float %sum
}

; RUN: passes contraction

; CHECK-LABEL: @allowed
; CHECK: [[NEGATIVE:%[0-9]+]] = fneg float %a
; CHECK-NEXT: @__hipze_cl_mad_f32(float [[NEGATIVE]], float %b, float %c)
define float @allowed(float %a, float %b, float %c) {
  %product = fmul contract float %a, %b
  %rest = fsub contract float %c, %product
  ret float %rest
}

; CHECK-LABEL: @forbidden
; CHECK-NEXT: fmul
; CHECK-NEXT: fadd
define float @forbidden(float %a, float %b, float %c) {
  %product = fmul float %a, %b
  %sum = fadd contract float %c, %product
  ret float %sum
}

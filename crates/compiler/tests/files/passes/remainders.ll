; RUN: passes remainders
; A remainder never divides by zero, and its quotient keeps the same divisor. Other divisions stay.

; CHECK: [[A:%.*]] = select i1 {{.*}}, i32 1, i32 %b
; CHECK: %rest = urem i32 %a, [[A]]
; CHECK: [[REST:%.*]] = select i1 {{.*}}, i32 %a, i32 %rest
; CHECK: [[B:%.*]] = select i1 {{.*}}, i32 1, i32 %b
; CHECK: udiv i32 %a, [[B]]
; CHECK: [[C:%.*]] = select i1 {{.*}}, i32 1, i32 %a
; CHECK: srem i32 [[REST]], [[C]]
; CHECK: sdiv i32 {{.*}}, %b
; CHECK: urem i32 %other, 3
define i32 @f(i32 %a, i32 %b) {
  %rest = urem i32 %a, %b
  %quotient = udiv i32 %a, %b
  %signed = srem i32 %rest, %a
  %other = sdiv i32 %signed, %b
  %third = urem i32 %other, 3
  %sum = add i32 %third, %quotient
  ret i32 %sum
}

; RUN: passes integers

; CHECK-LABEL: @odd
; CHECK: [[SUM:%[0-9]+]] = add i32
; CHECK-NEXT: and i32 [[SUM]], 16777215
define i32 @odd(i32 %a) {
  %narrow = trunc i32 %a to i24
  %sum = add i24 %narrow, 1
  %result = zext i24 %sum to i32
  ret i32 %result
}

; CHECK-LABEL: @wide
; CHECK-NOT: i128
; CHECK: @__hipze_cl_u_mul_hi_u64
; CHECK-NOT: i128
define i64 @wide(i64 %a) {
  %long = zext i64 %a to i128
  %square = mul i128 %long, %long
  %shifted = lshr i128 %square, 64
  %high = trunc i128 %shifted to i64
  ret i64 %high
}

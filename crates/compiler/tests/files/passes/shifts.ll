; RUN: passes shifts
; A count that could be too large is masked, and no other.

; CHECK: [[WIDE:%.*]] = and i64 %count, 63
; CHECK-NEXT: lshr i64 %number, [[WIDE]]
; CHECK-NEXT: %small = and i64 %count, 7
; CHECK-NEXT: shl i64 %first, %small
; CHECK-NEXT: ashr i64 %second, 3
define i64 @f(i64 %number, i64 %count) {
  %first = lshr i64 %number, %count
  %small = and i64 %count, 7
  %second = shl i64 %first, %small
  %third = ashr i64 %second, 3
  ret i64 %third
}

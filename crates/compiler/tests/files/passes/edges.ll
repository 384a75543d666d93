; RUN: passes edges

; CHECK: i32 1, label %[[BETWEEN:[0-9]+]]
; CHECK-NEXT: i32 2, label %[[BETWEEN]]
; CHECK: phi i32 [ 6, %other ], [ 5, %[[BETWEEN]] ]{{$}}
define i32 @choose(i32 %a) {
entry:
  switch i32 %a, label %other [ i32 1, label %join
                                i32 2, label %join ]
other:
  br label %join
join:
  %result = phi i32 [ 5, %entry ], [ 5, %entry ], [ 6, %other ]
  ret i32 %result
}

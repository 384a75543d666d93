; RUN: ptx
; The remainder of a loop's counter is computed in 32 bits, though it is added in 64.

; CHECK-NOT: mul.hi.u64
; CHECK: mul.hi.u32
; CHECK-NOT: mul.hi.u64
define spir_kernel void @k(ptr addrspace(1) %out, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
  %rest = urem i32 %i, 3
  %wide = zext i32 %rest to i64
  %total = add nuw nsw i64 %sum, %wide
  %next = add nuw nsw i32 %i, 1
  %done = zext i32 %next to i64
  %repeats = icmp ugt i64 %count, %done
  br i1 %repeats, label %loop, label %end
end:
  store i64 %total, ptr addrspace(1) %out
  ret void
}

; RUN: cpu widen 3
; Four lanes share each block of 34 bytes, and take two words each. That needs no gather, even under a mask.

declare i32 @__hipze_lane()

; CHECK-NOT: call void @gather
; CHECK-COUNT-8: call <8 x i32> @llvm.masked.load
; CHECK-NOT: call void @gather
define spir_kernel void @k(ptr addrspace(1) %row, ptr addrspace(1) %out, i32 %count) {
  %lane = call i32 @__hipze_lane()
  %is_inside = icmp ult i32 %lane, %count
  br i1 %is_inside, label %inside, label %end
inside:
  %block = lshr i32 %lane, 2
  %part = and i32 %lane, 3
  %start = getelementptr [17 x i16], ptr addrspace(1) %row, i32 %block
  %at = getelementptr i64, ptr addrspace(1) %start, i32 %part
  %both = load i64, ptr addrspace(1) %at, align 2
  %upper = lshr i64 %both, 32
  %high = trunc i64 %upper to i32
  %low = trunc i64 %both to i32
  %sum = mul i32 %high, %low
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %own
  br label %end
end:
  ret void
}

; RUN: cpu optimise 3
; The lanes below a bound are found without a vector.

declare i32 @__hipze_lane()

; CHECK-NOT: icmp {{[su]}}{{[lg]}}t <32 x i32>
; CHECK: shl {{.*}}i64 {{-?}}1,
; CHECK-NOT: icmp {{[su]}}{{[lg]}}t <32 x i32>
define spir_kernel void @k(ptr addrspace(1) %out, i32 %count) {
  %lane = call i32 @__hipze_lane()
  %is_inside = icmp slt i32 %lane, %count
  br i1 %is_inside, label %inside, label %end
inside:
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 1, ptr addrspace(1) %own
  br label %end
end:
  ret void
}

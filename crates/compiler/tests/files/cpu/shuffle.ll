; RUN: cpu optimise 3
; A shuffle whose lanes are known is one of vectors.

declare i32 @__hipze_lane()
declare i32 @__hipze_shuffle(i32, i32)

; CHECK: shufflevector <32 x i32> {{.*}} <i32 1, i32 0, i32 3, i32 2,
define spir_kernel void @k(ptr addrspace(1) %data) {
  %lane = call i32 @__hipze_lane()
  %own = getelementptr i32, ptr addrspace(1) %data, i32 %lane
  %value = load i32, ptr addrspace(1) %own
  %neighbour = xor i32 %lane, 1
  %other = call i32 @__hipze_shuffle(i32 %value, i32 %neighbour)
  store i32 %other, ptr addrspace(1) %own
  ret void
}

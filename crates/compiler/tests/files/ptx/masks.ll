; RUN: ptx
; A shuffle in a branch waits only for the lanes that took it.

declare i32 @__hipze_lane()
declare i32 @__hipze_shuffle(i32, i32)

; CHECK: vote.sync.ballot.b32 [[TAKEN:%r[0-9]+]]
; CHECK: shfl.sync.idx.b32 {{.*}}, 2, 31, [[TAKEN]]
; CHECK: shfl.sync.idx.b32 {{.*}}, 9, 31, -1
define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @__hipze_lane()
  %is_low = icmp ult i32 %lane, 8
  br i1 %is_low, label %low, label %end
low:
  %other = call i32 @__hipze_shuffle(i32 %lane, i32 2)
  store i32 %other, ptr addrspace(1) %out
  br label %end
end:
  %all = call i32 @__hipze_shuffle(i32 %lane, i32 9)
  store volatile i32 %all, ptr addrspace(1) %out
  ret void
}

; RUN: passes inactive-lanes

declare i32 @__hipze_local_id(i32)
declare i32 @__hipze_shuffle(i32, i32)

; A branch of the whole warp leaves only the end of the block to test. Two shuffles behind a return share a ballot.
; CHECK-LABEL: @k
; CHECK-NOT: ballot
; CHECK: @__hipze_has_partial_warp()
; CHECK: [[FIRST:%[a-z0-9]+]] = call {{.*}} @__hipze_shuffle(i32 %id, i32 1)
; CHECK-NEXT: select i1 {{.*}}, i32 [[FIRST]], i32 0
; CHECK: [[ACTIVE:%[0-9]+]] = call {{.*}} @__hipze_ballot(i1 true)
; CHECK: lshr i32 [[ACTIVE]], 2
; CHECK-NOT: ballot
; CHECK: lshr i32 [[ACTIVE]], 3
define spir_kernel void @k(ptr addrspace(1) %out, i32 %count) {
entry:
  %id = call i32 @__hipze_local_id(i32 0)
  %has_work = icmp ne i32 %count, 0
  br i1 %has_work, label %all, label %end
all:
  %first = call i32 @__hipze_shuffle(i32 %id, i32 1)
  %is_inside = icmp ult i32 %id, %count
  br i1 %is_inside, label %some, label %end
some:
  %second = call i32 @__hipze_shuffle(i32 %first, i32 2)
  %third = call i32 @__hipze_shuffle(i32 %second, i32 3)
  store i32 %third, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

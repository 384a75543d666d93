; RUN: passes lock-step

@left = addrspace(3) global [32 x i32] undef
@right = addrspace(3) global [32 x i32] undef
declare i32 @__hipze_lane()

; A lane may read what another has just written, but not in another array.
; CHECK-LABEL: @uses_warps
; CHECK: store
; CHECK-NEXT: load i32, ptr addrspace(3) @right
; CHECK-NEXT: @__hipze_warp_barrier
; CHECK-NEXT: load i32, ptr addrspace(3) @left
define spir_kernel void @uses_warps() {
  %lane = call i32 @__hipze_lane()
  %own = getelementptr i32, ptr addrspace(3) @left, i32 %lane
  store i32 %lane, ptr addrspace(3) %own
  load i32, ptr addrspace(3) @right
  load i32, ptr addrspace(3) @left
  ret void
}

; A lane may overwrite what another has stored before the branch.
; CHECK-LABEL: @overwrites
; CHECK: store i32 1
; CHECK-NEXT: store i32 2
; CHECK: @__hipze_warp_barrier
; CHECK-NEXT: store i32 3
define spir_kernel void @overwrites() {
  %lane = call i32 @__hipze_lane()
  %own = getelementptr i32, ptr addrspace(3) @left, i32 %lane
  store i32 1, ptr addrspace(3) %own
  store i32 2, ptr addrspace(3) @left
  %is_last = icmp eq i32 %lane, 31
  br i1 %is_last, label %last, label %end
last:
  store i32 3, ptr addrspace(3) @left
  br label %end
end:
  ret void
}

; CHECK-LABEL: @knows_no_warps
; CHECK-NEXT: store
; CHECK-NEXT: load
define spir_kernel void @knows_no_warps() {
  store i32 1, ptr addrspace(3) @left
  load i32, ptr addrspace(3) @left
  ret void
}

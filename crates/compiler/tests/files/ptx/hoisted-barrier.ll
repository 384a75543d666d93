; RUN: ptx
; Warp barriers leave two nested branches, and so need no vote. The accesses keep their order.

declare i32 @__hipze_lane()
declare void @__hipze_warp_barrier()

; CHECK-NOT: vote
; CHECK: ld.global
; CHECK: bar.warp.sync -1;
; CHECK: st.global
; CHECK: bar.warp.sync -1;
; CHECK: st.global
; CHECK-NOT: vote
define spir_kernel void @k(ptr addrspace(1) %cells, ptr addrspace(1) %other) {
entry:
  %lane = call i32 @__hipze_lane()
  %own = getelementptr i32, ptr addrspace(1) %cells, i32 %lane
  %is_low = icmp ult i32 %lane, 8
  br i1 %is_low, label %low, label %end
low:
  %value = load i32, ptr addrspace(1) %own
  call void @__hipze_warp_barrier()
  %is_large = icmp ugt i32 %value, 5
  br i1 %is_large, label %large, label %end
large:
  store i32 %value, ptr addrspace(1) %other
  call void @__hipze_warp_barrier()
  store i32 %lane, ptr addrspace(1) %own
  br label %end
end:
  store volatile i32 1, ptr addrspace(1) %cells
  ret void
}

; RUN: adapt
; Once the loop is unrolled, `%is_on` has hundreds of uses. Each `and` gets its twin, and each select the condition itself.

; CHECK: [[ZERO:%[0-9]+]] = OpShiftRightLogical
; CHECK: [[ON:%[0-9]+]] = OpSGreaterThan
; CHECK: OpSelect %{{[0-9]+}} [[ON]] %{{[0-9]+}} %{{[0-9]+}}{{[[:space:]]+}}[[TWIN:%[0-9]+]] = OpINotEqual %{{[0-9]+}} %{{[0-9]+}} [[ZERO]]
; CHECK-NEXT: OpLogicalAnd {{.*}}[[TWIN]]
; CHECK: OpSelect %{{[0-9]+}} [[ON]]
define spir_kernel void @k(ptr addrspace(1) %cells, i32 %count) {
entry:
  %is_on = icmp sgt i32 %count, 0
  br label %round
round:
  %index = phi i32 [ 0, %entry ], [ %next, %end ]
  %cell = getelementptr i32, ptr addrspace(1) %cells, i32 %index
  %value = load volatile i32, ptr addrspace(1) %cell
  %is_set = icmp eq i32 %value, 7
  %both = and i1 %is_on, %is_set
  br i1 %both, label %clear, label %end
clear:
  store volatile i32 0, ptr addrspace(1) %cell
  br label %end
end:
  %kept = select i1 %is_on, i32 %value, i32 %index
  store volatile i32 %kept, ptr addrspace(1) %cells
  %next = add i32 %index, 1
  %goes_on = icmp ult i32 %next, 100
  br i1 %goes_on, label %round, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.full"}

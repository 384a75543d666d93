; RUN: passes offsets

@tile = addrspace(3) global [64 x i32] undef

; CHECK: [[INDEX:%[0-9]+]] = zext i32 %id to i64
; CHECK-NEXT: [[VARYING:%[0-9]+]] = getelementptr i32, ptr addrspace(3) @tile, i64 [[INDEX]]
; CHECK-NEXT: getelementptr i8, ptr addrspace(3) [[VARYING]], i64 12
; CHECK: getelementptr i32, ptr addrspace(3) @tile, i64 %wide_wrapping
define spir_kernel void @k(i32 %id) {
  %exact = add nuw i32 %id, 3
  %wide_exact = zext i32 %exact to i64
  %first = getelementptr i32, ptr addrspace(3) @tile, i64 %wide_exact
  %wrapping = add i32 %id, 3
  %wide_wrapping = zext i32 %wrapping to i64
  %second = getelementptr i32, ptr addrspace(3) @tile, i64 %wide_wrapping
  store ptr addrspace(3) %first, ptr addrspace(3) %second
  ret void
}

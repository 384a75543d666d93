; RUN: passes memory-intrinsics

; A short move reads all before it writes, in the widest pieces that the alignment allows.
; CHECK-LABEL: @short
; CHECK: load <4 x i32>
; CHECK: load i32
; CHECK: store <4 x i32>
; CHECK: store i32
define void @short(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  call void @llvm.memmove.p1.p1.i64(ptr addrspace(1) align 16 %to, ptr addrspace(1) align 16 %from, i64 20, i1 false)
  ret void
}

; Private memory gets words, whose alignment lets a device join them on the other side.
; CHECK-LABEL: @to_private
; CHECK: load i32, ptr addrspace(1) %{{.*}}, align 16
; CHECK: load i32, ptr addrspace(1) %{{.*}}, align 4
; CHECK: load i32, ptr addrspace(1) %{{.*}}, align 8
; CHECK: load i32, ptr addrspace(1) %{{.*}}, align 4
define void @to_private(ptr %to, ptr addrspace(1) %from) {
  call void @llvm.memcpy.p0.p1.i64(ptr align 16 %to, ptr addrspace(1) align 16 %from, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @any_length
; CHECK: phi i64
; CHECK: store i32 117901063
; CHECK: phi i64
; CHECK: store i8 7
define void @any_length(ptr addrspace(1) %to, i64 %length) {
  call void @llvm.memset.p1.i64(ptr addrspace(1) align 4 %to, i8 7, i64 %length, i1 false)
  ret void
}

; RUN: passes primitives

; CHECK: declare spir_func range(i32 0, 1024) i32 @__hipze_thread_idx(i32) [[PURE:#[0-9]+]]
; CHECK: declare spir_func i32 @__hipze_ballot(i1) [[VOTE:#[0-9]+]]
declare i32 @__hipze_thread_idx(i32) convergent
declare i32 @__hipze_ballot(i1)
declare void @__hipze_barrier()

; CHECK-LABEL: @k
; CHECK-NEXT: fence syncscope("singlethread")
; CHECK-NEXT: @__hipze_barrier
; CHECK-NEXT: fence syncscope("singlethread")
; CHECK-NEXT: @__hipze_fault
define spir_kernel void @k() {
  call void @__hipze_barrier()
  call void @llvm.trap()
  unreachable
}

; CHECK: attributes [[PURE]] = { nocallback nosync nounwind speculatable willreturn memory(none) }
; CHECK: attributes [[VOTE]] = { convergent nocallback nounwind willreturn memory(inaccessiblemem: readwrite) }

; RUN: ptx

declare i32 @__hipze_thread_idx(i32)
declare i32 @__hipze_block_idx(i32)
declare void @__hipze_barrier()

; CHECK: .target sm_90
; CHECK: .visible .entry
; CHECK-DAG: %tid.x
; CHECK-DAG: %ctaid.y
; CHECK: st.global

; Warps may meet at different barriers, so this is not the aligned form.
; CHECK: barrier.sync 0
define spir_kernel void @k(ptr addrspace(1) %out) {
  %thread = call i32 @__hipze_thread_idx(i32 0)
  %block = call i32 @__hipze_block_idx(i32 1)
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %thread
  store i32 %block, ptr addrspace(1) %own
  call void @__hipze_barrier()
  ret void
}

; RUN: cpu widen 3
; At a barrier, a warp returns the point at which to resume.

@tile = addrspace(3) global [1024 x i32] undef
declare i32 @__hipze_thread_idx(i32)
declare void @__hipze_barrier()

; CHECK: switch i32 %{{.*}}, label
; CHECK: i32 4, label
; CHECK: ret i32 4
define spir_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @__hipze_thread_idx(i32 0)
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %id, ptr addrspace(3) %own
  call void @__hipze_barrier()
  %first = load i32, ptr addrspace(3) @tile
  store i32 %first, ptr addrspace(1) %out
  ret void
}

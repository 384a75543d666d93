; RUN: cpu widen 3
; The writer of records stays scalar, with what it calls, and is called for each active lane.

declare i32 @__hipze_thread_idx(i32)

; CHECK: define internal void @{{.*}}ze_no_yield_write(ptr addrspace(1) %{{[0-9]+}}, i32 %{{[0-9]+}})
; CHECK-NOT: call
; CHECK: store i32
; CHECK: @llvm.cttz
; CHECK: call void @{{.*}}ze_no_yield_write(
define internal spir_func void @ze_no_yield_write(ptr addrspace(1) %out, i32 %value) noinline {
  call spir_func void @put(ptr addrspace(1) %out, i32 %value)
  ret void
}

define internal spir_func void @put(ptr addrspace(1) %out, i32 %value) noinline {
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @__hipze_thread_idx(i32 0)
  call spir_func void @ze_no_yield_write(ptr addrspace(1) %out, i32 %id)
  ret void
}

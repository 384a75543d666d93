; RUN: cpu widen 3

declare i32 @__hipze_thread_idx(i32)

; CHECK: call void @gather.1xi32(
define spir_kernel void @k(ptr addrspace(1) %indices, ptr addrspace(1) %table) {
  %id = call i32 @__hipze_thread_idx(i32 0)
  %own = getelementptr i32, ptr addrspace(1) %indices, i32 %id
  %index = load i32, ptr addrspace(1) %own
  %entry = getelementptr float, ptr addrspace(1) %table, i32 %index
  %value = load float, ptr addrspace(1) %entry
  store float %value, ptr addrspace(1) %own
  ret void
}

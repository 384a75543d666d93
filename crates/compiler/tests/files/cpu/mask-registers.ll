; RUN: cpu widen 3 | VECTOR
; RUN: cpu widen 4 | REGISTER
; The form of a mask follows the job's processor, and not the one that compiles.

declare i32 @__hipze_thread_idx(i32)

; VECTOR: and <32 x i32> {{.*}}, <i32 1, i32 2, i32 4, i32 8,
; REGISTER: bitcast i32 {{.*}} to <32 x i1>
define spir_kernel void @k(ptr addrspace(1) %data) {
  %id = call i32 @__hipze_thread_idx(i32 0)
  %own = getelementptr i32, ptr addrspace(1) %data, i32 %id
  store i32 %id, ptr addrspace(1) %own
  ret void
}

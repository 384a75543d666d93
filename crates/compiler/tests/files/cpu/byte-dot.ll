; RUN: cpu optimise 3
; RUN: cpu optimise 4 | WIDE
; RUN: cpu optimise 1 | NARROW
; A dot product of bytes multiplies two at a time in each lane.

declare i32 @__hipze_ze_byte_dot_su(i32, i32, i32)
declare i32 @__hipze_thread_idx(i32)

; CHECK-COUNT-8: call {{.*}}@llvm.x86.avx2.pmadd.wd
; WIDE-COUNT-4: call {{.*}}@llvm.x86.avx512.pmaddw.d.512
; NARROW-COUNT-16: call {{.*}}@llvm.x86.sse2.pmadd.wd
; CHECK-NOT: ze_byte_dot
define spir_kernel void @k(ptr addrspace(1) %out, i32 %b) {
  %id = call i32 @__hipze_thread_idx(i32 0)
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %a = load i32, ptr addrspace(1) %own
  %dot = call i32 @__hipze_ze_byte_dot_su(i32 %a, i32 %b, i32 7)
  store i32 %dot, ptr addrspace(1) %own
  ret void
}

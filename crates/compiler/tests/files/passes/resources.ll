; RUN: passes resources

@bytes = addrspace(3) global [3 x i8] undef, align 1
@words = addrspace(3) global [4 x double] undef, align 8
declare i64 @__hipze_clock()

; CHECK: manifest:
; CHECK-DAG: "static_shared_bytes":40
; CHECK-DAG: "private_bytes":24
; CHECK-DAG: "fp64":true
; CHECK-DAG: "clock":true
; CHECK-DAG: "system_atomics":true
define spir_kernel void @k(ptr addrspace(1) %counter) {
  alloca [6 x i32]
  store i8 0, ptr addrspace(3) @bytes
  store double 0.0, ptr addrspace(3) @words
  call i64 @__hipze_clock()
  atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  ret void
}

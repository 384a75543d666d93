; RUN: spirv

declare i32 @__hipze_lane()
declare i32 @__hipze_ballot(i1)

; CHECK: OpEntryPoint Kernel %{{[0-9]+}} "k"
; CHECK-DAG: ContractionOff
; CHECK-DAG: SubgroupSize 32
; CHECK: OpGroupNonUniformBallot
define spir_kernel void @k(ptr addrspace(1) %out) {
  %lane = call i32 @__hipze_lane()
  %is_low = icmp ult i32 %lane, 8
  %mask = call i32 @__hipze_ballot(i1 %is_low)
  store i32 %mask, ptr addrspace(1) %out
  ret void
}

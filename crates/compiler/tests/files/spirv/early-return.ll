; RUN: spirv | PLAIN
; RUN: adapt | ADAPTED
; On Intel's GPUs, threads that have returned keep coming to barriers.

declare i32 @__hipze_thread_idx(i32)
declare void @__hipze_barrier()

; PLAIN-NOT: OpAtomic
; PLAIN: OpControlBarrier
; PLAIN-NOT: {{OpAtomic|OpControlBarrier}}
; ADAPTED-DAG: OpAtomicIAdd
; ADAPTED-DAG: OpControlBarrier
define spir_kernel void @k(i32 %count) {
entry:
  %id = call i32 @__hipze_thread_idx(i32 0)
  %is_past = icmp uge i32 %id, %count
  br i1 %is_past, label %end, label %work
work:
  call void @__hipze_barrier()
  br label %end
end:
  ret void
}

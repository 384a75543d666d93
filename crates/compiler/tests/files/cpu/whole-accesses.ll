; RUN: cpu widen 3
; Beside a volatile load of 16 bytes, each lane's store of that size stays in one piece too.

declare i32 @__hipze_thread_idx(i32)

; CHECK: load volatile <4 x i32>
; CHECK: store volatile <4 x i32>
define spir_kernel void @k(ptr addrspace(1) %records) {
  %id = call i32 @__hipze_thread_idx(i32 0)
  %own = getelementptr <4 x i32>, ptr addrspace(1) %records, i32 %id
  %record = load volatile <4 x i32>, ptr addrspace(1) %own, align 16
  %index = extractelement <4 x i32> %record, i32 0
  %next = getelementptr <4 x i32>, ptr addrspace(1) %records, i32 %index
  store <4 x i32> %record, ptr addrspace(1) %next, align 16
  ret void
}

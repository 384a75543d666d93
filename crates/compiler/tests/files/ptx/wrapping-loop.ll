; RUN: ptx
; NVIDIA's assembler may not unroll a loop that ends when its counter wraps.

; CHECK: .pragma "nounroll"
; CHECK: setp.lt.u64
define spir_kernel void @k(ptr addrspace(1) %cells, i64 %start, i64 %count) {
entry:
  br label %loop
loop:
  %at = phi i64 [ %start, %entry ], [ %next, %loop ]
  %cell = getelementptr i64, ptr addrspace(1) %cells, i64 %at
  store i64 %at, ptr addrspace(1) %cell
  %next = add i64 %at, -1
  %repeats = icmp ult i64 %next, %count
  br i1 %repeats, label %loop, label %end
end:
  ret void
}

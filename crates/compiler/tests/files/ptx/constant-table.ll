; RUN: ptx
; An unrolled loop loads four entries of a table at once.

@table = addrspace(1) externally_initialized constant [1024 x float] zeroinitializer, align 4

; CHECK: ld.global.nc.v4.b32
define spir_kernel void @k(ptr addrspace(1) %out, i32 %count) {
entry:
  br label %round
round:
  %index = phi i32 [ 0, %entry ], [ %next, %round ]
  %sum = phi float [ 0.0, %entry ], [ %more, %round ]
  %address = getelementptr inbounds float, ptr addrspace(1) @table, i32 %index
  %entry.value = load float, ptr addrspace(1) %address
  %more = fadd float %sum, %entry.value
  %next = add nsw i32 %index, 1
  %again = icmp slt i32 %next, %count
  br i1 %again, label %round, label %end
end:
  store float %more, ptr addrspace(1) %out
  ret void
}

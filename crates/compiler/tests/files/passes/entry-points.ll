; RUN: passes entry-points

@dynamic = external addrspace(3) global [0 x i32]
declare i32 @__hipze_dynamic_shared_bytes()

; CHECK: define spir_kernel void @k(ptr byval([2 x i64]) align 8 [[BLOCK:%[0-9]+]], ptr addrspace(3) [[SHARED:%[0-9]+]])
; CHECK: getelementptr inbounds i8, ptr [[BLOCK]], i64 8
; CHECK: getelementptr inbounds i8, ptr [[BLOCK]], i64 4
; CHECK: store i32 {{.*}}, ptr addrspace(3) [[SHARED]]
; CHECK: "block_bytes":16
define spir_kernel void @k(i8 %unused, i32 %value) {
  %bytes = call i32 @__hipze_dynamic_shared_bytes()
  %sum = add i32 %value, %bytes
  store i32 %sum, ptr addrspace(3) @dynamic
  ret void
}

; Arguments that pass the driver's limit travel in global memory.
; CHECK-SAME: "spilled":true
define spir_kernel void @large(ptr byval([1000 x i32]) %table) {
  ret void
}

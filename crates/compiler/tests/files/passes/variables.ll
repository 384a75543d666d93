; RUN: passes variables
; Variables move to the segment, after its table. A constant that is only read stays in the module.

; CHECK: addrspace(2) constant [2 x float]
@counter = addrspace(1) externally_initialized global i32 5
@pointer = addrspace(1) externally_initialized global ptr addrspace(1) @counter
@weights = internal addrspace(1) constant [2 x float] [float 1.0, float 2.0]

; CHECK: [[SEGMENT:%[0-9]+]] = call {{.*}} @__hipze_segment()
; CHECK: getelementptr inbounds i8, ptr addrspace(1) [[SEGMENT]], i64 [[#COUNTER:]]
; CHECK: load float, ptr addrspace(2)
; CHECK: {"name":"counter","offset":[[#COUNTER]],"size":4}
; CHECK-SAME: "relocations":[{"offset":[[#COUNTER+8]],"target":[[#COUNTER]]}]
define spir_kernel void @k(i64 %index) {
  %element = getelementptr float, ptr addrspace(1) @weights, i64 %index
  %weight = load float, ptr addrspace(1) %element
  store float %weight, ptr addrspace(1) @counter
  ret void
}

; RUN: spirv
; Clang's IR for an AMD GPU, with its address spaces, scopes, intrinsics and way of passing a class.

target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p4:64:64-p5:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

%ptr = type { ptr, i32 }

@"ptr addrspace(5)" = addrspace(1) externally_initialized global ptr @twice

define internal i32 @twice(i32 %ptr) {
ptr.doubled:
  %sum = add i32 %ptr, %ptr
  ret i32 %sum
}

; CHECK-DAG: BuiltIn WorkgroupId
; CHECK-DAG: [[DEVICE:%[0-9]+]] = OpConstant {{%[0-9]+}} 1{{$}}
; CHECK: OpAtomicIAdd {{%[0-9]+}} {{%[0-9]+}} [[DEVICE]]
define amdgpu_kernel void @k(ptr addrspace(4) byref(%ptr) align 8 %argument) "target-cpu"="gfx1030" {
  %slot = alloca %ptr, addrspace(5)
  %copy = addrspacecast ptr addrspace(5) %slot to ptr
  call void @llvm.memcpy.p0.p4.i64(ptr %copy, ptr addrspace(4) %argument, i64 16, i1 false)
  %cell = load ptr, ptr %copy
  %function = load ptr, ptr addrspace(1) @"ptr addrspace(5)"
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %value = call i32 %function(i32 %block)
  atomicrmw add ptr %cell, i32 %value syncscope("agent-one-as") monotonic
  ret void
}

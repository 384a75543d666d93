; RUN: ptx
; PTX has no atomics on local memory, and this pointer is known to be local only after inlining.

define void @add(ptr addrspace(4) %cell) noinline {
  atomicrmw add ptr addrspace(4) %cell, i32 1 monotonic
  ret void
}

; CHECK-NOT: atom
; CHECK: st.local
; CHECK-NOT: atom
define spir_kernel void @k(ptr addrspace(1) %out, i32 %index) {
  %array = alloca [64 x i32]
  %cell = getelementptr i32, ptr %array, i32 %index
  store i32 5, ptr %array
  %generic = addrspacecast ptr %cell to ptr addrspace(4)
  call void @add(ptr addrspace(4) %generic)
  %first = load i32, ptr %array
  store i32 %first, ptr addrspace(1) %out
  ret void
}

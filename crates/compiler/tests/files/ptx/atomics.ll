; RUN: ptx

define spir_kernel void @k(ptr addrspace(1) %cell) {
; CHECK-NOT: fence
; CHECK: atom.global.add.u32
; CHECK-NOT: fence
  %sum = atomicrmw add ptr addrspace(1) %cell, i32 1 syncscope("device") monotonic
; CHECK: atom.global.and.b32
  %bits = atomicrmw and ptr addrspace(1) %cell, i32 %sum syncscope("device") monotonic
  ret void
}

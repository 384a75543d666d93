; RUN: ptx
; A pair of halves or of bfloats is added by one instruction, unless the addition orders other accesses.

declare i32 @__hipze_atomic_add_v2bf16(ptr addrspace(1), i32)

; CHECK-NOT: .cas
; CHECK: atom.gpu.global.add.noftz.f16x2 [[OLD:%r[0-9]+]],
; CHECK: atom.gpu.global.add.noftz.bf16x2 {{.*}}, [[OLD]];
; CHECK: .cas
define spir_kernel void @k(ptr addrspace(1) %cell, i32 %word) {
  %pair = bitcast i32 %word to <2 x half>
  %old = atomicrmw fadd ptr addrspace(1) %cell, <2 x half> %pair syncscope("device") monotonic
  %bits = bitcast <2 x half> %old to i32
  call i32 @__hipze_atomic_add_v2bf16(ptr addrspace(1) %cell, i32 %bits)
  atomicrmw fadd ptr addrspace(1) %cell, <2 x half> %pair syncscope("device") release
  ret void
}

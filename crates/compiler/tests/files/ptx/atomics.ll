; RUN: ptx
; Each atomic keeps its ordering and its scope.

define spir_kernel void @k(ptr addrspace(1) %cell) {
; CHECK-NOT: fence
; CHECK: atom.global.add.u32
  %a = atomicrmw add ptr addrspace(1) %cell, i32 1 syncscope("device") monotonic

; CHECK-NEXT: fence.{{acq_rel|release}}.cta
; CHECK-NEXT: atom.global.and.b32
  %b = atomicrmw and ptr addrspace(1) %cell, i32 %a syncscope("workgroup") release

; CHECK-NEXT: atom.global.or.b32
; CHECK-NEXT: fence.{{acq_rel|acquire}}.gpu
  %c = atomicrmw or ptr addrspace(1) %cell, i32 %b syncscope("device") acquire

; CHECK-NEXT: fence.sc.sys
; CHECK: atom.sys.global.min.s32
; CHECK: fence.{{acq_rel|acquire}}.sys
  %d = atomicrmw min ptr addrspace(1) %cell, i32 %c seq_cst

; CHECK: atom.sys.global.add.f64
  %real = uitofp i32 %d to double
  %e = atomicrmw fadd ptr addrspace(1) %cell, double %real monotonic

; CHECK: atom.relaxed.sys.global.cas.b64
  atomicrmw fmax ptr addrspace(1) %cell, double %e monotonic
  ret void
}

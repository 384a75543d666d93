; RUN: ptx
; A loop that adds a pair of halves is one instruction, whose result is the old pair.

; CHECK: atom.gpu.global.add.noftz.f16x2 [[OLD:%r[0-9]+]],
; CHECK-NOT: .cas
; CHECK: st.global.b32 {{.*}}, [[OLD]];
define spir_kernel void @k(ptr addrspace(1) %cell, half %a, half %b, ptr addrspace(1) %out) {
entry:
  %first = load i32, ptr addrspace(1) %cell
  br label %loop
loop:
  %seen = phi i32 [ %first, %entry ], [ %found, %loop ]
  %low_bits = trunc i32 %seen to i16
  %shifted = lshr i32 %seen, 16
  %high_bits = trunc i32 %shifted to i16
  %low = bitcast i16 %low_bits to half
  %high = bitcast i16 %high_bits to half
  %new_low = fadd half %low, %a
  %new_high = fadd half %b, %high
  %new_low_bits = bitcast half %new_low to i16
  %new_high_bits = bitcast half %new_high to i16
  %wide_low = zext i16 %new_low_bits to i32
  %wide_high = zext i16 %new_high_bits to i32
  %raised = shl i32 %wide_high, 16
  %new = or i32 %raised, %wide_low
  %outcome = cmpxchg ptr addrspace(1) %cell, i32 %seen, i32 %new syncscope("device") monotonic monotonic
  %found = extractvalue { i32, i1 } %outcome, 0
  %succeeded = extractvalue { i32, i1 } %outcome, 1
  br i1 %succeeded, label %end, label %loop
end:
  store i32 %seen, ptr addrspace(1) %out
  ret void
}

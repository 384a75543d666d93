; RUN: passes waiting

; A loop with a fence plainly waits.
; CHECK-LABEL: @waits
; CHECK: load volatile i32, ptr addrspace(1) %flag
define spir_kernel void @waits(ptr addrspace(1) %flag) {
entry:
  br label %loop
loop:
  fence syncscope("device") seq_cst
  %seen = load i32, ptr addrspace(1) %flag
  %is_clear = icmp eq i32 %seen, 0
  br i1 %is_clear, label %loop, label %end
end:
  ret void
}

; One with an atomic only might. It keeps its cached load, and gets a fence once in many rounds.
; CHECK-LABEL: @might_wait
; CHECK: urem i32 {{.*}}, 256
; CHECK: fence syncscope("device") acquire
; CHECK: load i32, ptr addrspace(1) %flag
define spir_kernel void @might_wait(ptr addrspace(1) %flag, ptr addrspace(1) %rounds) {
entry:
  br label %loop
loop:
  atomicrmw add ptr addrspace(1) %rounds, i32 1 monotonic
  %seen = load i32, ptr addrspace(1) %flag
  %is_clear = icmp eq i32 %seen, 0
  br i1 %is_clear, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @searches
; CHECK-NOT: {{fence|volatile}}
; CHECK: ret void
define spir_kernel void @searches(ptr addrspace(1) %list) {
entry:
  br label %loop
loop:
  %node = phi ptr addrspace(1) [ %list, %entry ], [ %next, %loop ]
  %next = load ptr addrspace(1), ptr addrspace(1) %node
  %is_last = icmp eq ptr addrspace(1) %next, null
  br i1 %is_last, label %end, label %loop
end:
  ret void
}

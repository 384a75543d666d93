; RUN: passes atomics

; CHECK-LABEL: @narrow
; CHECK: load atomic i32
; CHECK: add i16
; CHECK: cmpxchg {{.*}} i32 {{.*}} syncscope("device") monotonic
define void @narrow(ptr addrspace(1) %cell) {
  atomicrmw add ptr addrspace(1) %cell, i16 1 syncscope("device") monotonic
  ret void
}

; CHECK-LABEL: @subtracts
; CHECK: [[NEGATIVE:%[0-9]+]] = fneg float %value
; CHECK-NEXT: atomicrmw fadd ptr addrspace(1) %cell, float [[NEGATIVE]]
define void @subtracts(ptr addrspace(1) %cell, float %value) {
  atomicrmw fsub ptr addrspace(1) %cell, float %value monotonic
  ret void
}

; CHECK-LABEL: @private
; CHECK-NEXT: load i32, ptr %cell
; CHECK-NEXT: xor
; CHECK-NEXT: store
; CHECK-NEXT: ret
define void @private(ptr %cell) {
  atomicrmw xor ptr %cell, i32 5 monotonic
  fence syncscope("singlethread") acq_rel
  ret void
}

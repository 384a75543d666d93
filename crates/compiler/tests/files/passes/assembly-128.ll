; RUN: passes assembly optimise
; A load of 128 bits is repeated until no store has come between two readings of its lock.

; CHECK: load atomic i32, {{.*}} acquire
; CHECK-COUNT-4: load volatile i32
; CHECK: load atomic i32, {{.*}} monotonic
define spir_kernel void @k(ptr addrspace(1) %cell, ptr addrspace(1) %out) {
  %value = call i128 asm sideeffect "global_load_dwordx4 $0, $1, off glc", "=v,v"(ptr addrspace(1) %cell) #0
  store i128 %value, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "hipze.architecture"="gfx1030" }

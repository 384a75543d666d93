; RUN: passes wait-fences

; CHECK-LABEL: @publishes
; CHECK: fence syncscope("device") acq_rel
; CHECK: store atomic
; CHECK: fence syncscope("workgroup") acq_rel
define spir_kernel void @publishes(ptr addrspace(1) %value, ptr addrspace(1) %flag) #0 {
  store i32 42, ptr addrspace(1) %value
  fence syncscope("workgroup") acq_rel
  store atomic i32 1, ptr addrspace(1) %flag syncscope("device") monotonic, align 4
  fence syncscope("workgroup") acq_rel
  ret void
}

; No other block can tell when these stores come.
; CHECK-LABEL: @plain
; CHECK: fence syncscope("workgroup") acq_rel
define spir_kernel void @plain(ptr addrspace(1) %value, ptr addrspace(1) %other) #0 {
  store i32 42, ptr addrspace(1) %value
  fence syncscope("workgroup") acq_rel
  store i32 1, ptr addrspace(1) %other
  ret void
}

attributes #0 = { "hipze.architecture"="gfx90a" }

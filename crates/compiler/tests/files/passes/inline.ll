; RUN: passes inline
; What needs the kernel, or has a signature that SPIR-V lacks, is inlined whatever the source says.

declare i32 @__hipze_thread_idx(i32)

define i32 @needs_kernel() noinline {
  %id = call i32 @__hipze_thread_idx(i32 0)
  ret i32 %id
}

define i128 @wide(i128 %a) noinline {
  %twice = shl i128 %a, 1
  ret i128 %twice
}

define i32 @plain(i32 %a) noinline {
  ret i32 %a
}

; CHECK-LABEL: define spir_kernel void @k
; CHECK-NEXT: @__hipze_thread_idx
; CHECK-NEXT: shl i128
; CHECK-NEXT: @plain
define spir_kernel void @k(i128 %a, ptr addrspace(1) %out) {
  %id = call i32 @needs_kernel()
  %twice = call i128 @wide(i128 %a)
  call i32 @plain(i32 %id)
  store i128 %twice, ptr addrspace(1) %out
  ret void
}

; RUN: cpu optimise 3
; Halves are computed as floats, since LLVM would call a function in each lane to round a double to one.

declare i32 @__hipze_thread_idx(i32)

; CHECK-NOT: {{call .*fma.v32f16|double> .* to <32 x half>}}
; CHECK: fptrunc <32 x float> %{{.*}} to <32 x half>
; CHECK-NOT: {{call .*fma.v32f16|double> .* to <32 x half>}}
; CHECK: call {{.*}}@llvm.floor.v32f32
define spir_kernel void @k(ptr addrspace(1) %halves, ptr addrspace(1) %doubles) {
  %id = call i32 @__hipze_thread_idx(i32 0)
  %own = getelementptr half, ptr addrspace(1) %halves, i32 %id
  %own_double = getelementptr double, ptr addrspace(1) %doubles, i32 %id
  %x = load half, ptr addrspace(1) %own
  %wide = load double, ptr addrspace(1) %own_double
  %y = fptrunc double %wide to half
  %sum = call half @llvm.fma.f16(half %x, half %x, half %y)
  %whole = call half @llvm.floor.f16(half %sum)
  store half %whole, ptr addrspace(1) %own
  ret void
}

; RUN: passes primitives lock-step coordinates pairs mfma
; RUN: cpu widen 3 | CPU

declare spir_func <8 x i32> @__hipze_mfma(i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32)
declare spir_func i32 @__hipze_thread_idx(i32)

; Four calls for the first four sums of v_mfma_f32_32x32x2f32 share a function. It has two products for each sum of each half.
; CHECK-COUNT-4: call spir_func <8 x i32> @__hipze_mfma_part_15010000(
; CHECK: define internal spir_func <8 x i32> @__hipze_mfma_part_15010000(
; CHECK-COUNT-16: call float @llvm.fma
; CHECK-NOT: call float @llvm.fma

; The CPU back end need not copy it into the kernel.
; CPU-COUNT-4: call {{.*}}__hipze_mfma_part_15010000
define spir_kernel void @k(ptr addrspace(1) %out) "hipze.architecture"="gfx90a" {
  %x = call spir_func i32 @__hipze_thread_idx(i32 0)
  %own0 = getelementptr <8 x i32>, ptr addrspace(1) %out, i32 %x, i32 0
  %sums0 = call spir_func <8 x i32> @__hipze_mfma(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 u0x15010000)
  store <8 x i32> %sums0, ptr addrspace(1) %own0
  %own1 = getelementptr <8 x i32>, ptr addrspace(1) %out, i32 %x, i32 1024
  %sums1 = call spir_func <8 x i32> @__hipze_mfma(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 u0x15010000)
  store <8 x i32> %sums1, ptr addrspace(1) %own1
  %own2 = getelementptr <8 x i32>, ptr addrspace(1) %out, i32 %x, i32 2048
  %sums2 = call spir_func <8 x i32> @__hipze_mfma(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 u0x15010000)
  store <8 x i32> %sums2, ptr addrspace(1) %own2
  %own3 = getelementptr <8 x i32>, ptr addrspace(1) %out, i32 %x, i32 3072
  %sums3 = call spir_func <8 x i32> @__hipze_mfma(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 u0x15010000)
  store <8 x i32> %sums3, ptr addrspace(1) %own3
  ret void
}

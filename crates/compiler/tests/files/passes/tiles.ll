; RUN: passes tiles
; RUN: xmx | XMX
; RUN: ptx whole | PTX
; RUN: ptx | PARTIAL

declare <8 x i32> @__hipze_tile(i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32)
declare i32 @__hipze_thread_idx(i32)

; All threads come to the first product, which is of halves. Any of them may come to the second, of signed bytes.
; CHECK: call spir_func <8 x i32> @__hipze_tile_f16_w4_h0({{.*}}, i32 %{{[0-9]+}}, i32 1)
; CHECK: call spir_func <8 x i32> @__hipze_tile_s8s8_w4_h3({{.*}}, i32 %{{[0-9]+}}, i32 0)
; CHECK: define internal spir_func <8 x i32> @__hipze_tile_f16_w4_h0
; CHECK-COUNT-128: call float @llvm.fma
; CHECK: define internal spir_func <8 x i32> @__hipze_tile_s8s8_w4_h3
; CHECK-COUNT-64: call spir_func i32 @__hipze_ze_byte_dot_ss

; XMX: OpExtension "SPV_INTEL_subgroup_matrix_multiply_accumulate"
; XMX-COUNT-2: OpSubgroupMatrixMultiplyAccumulateINTEL
; XMX: OpGroupNonUniformBallot
; XMX-COUNT-2: OpSubgroupMatrixMultiplyAccumulateINTEL
; XMX: OpFunctionCall

; PTX-COUNT-2: mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32
; PTX: vote.sync.ballot
; PTX-COUNT-2: mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32

; PARTIAL-NOT: mma.sync
define spir_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @__hipze_thread_idx(i32 0)
  %own = getelementptr <8 x i32>, ptr addrspace(1) %out, i32 %id
  %x = load i32, ptr addrspace(1) %own
  %first = call <8 x i32> @__hipze_tile(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 3)
  store <8 x i32> %first, ptr addrspace(1) %own
  %is_set = icmp ne i32 %x, 0
  br i1 %is_set, label %some, label %end
some:
  %second = call <8 x i32> @__hipze_tile(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 35)
  store <8 x i32> %second, ptr addrspace(1) %own
  br label %end
end:
  ret void
}

; RUN: ptx whole

declare <8 x i32> @__hipze_tile(i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32)
declare i32 @__hipze_thread_idx(i32)
@tile = internal addrspace(3) global [4096 x i8] undef, align 16

; A is read from shared memory in its new layout, before that is overwritten. The sums change theirs only after the loop.
; CHECK-NOT: ld.shared
; CHECK: ldmatrix.sync.aligned.m8n8.x4.shared.b16
; CHECK-NOT: {{shfl|ld.shared}}
; CHECK: st.shared
; CHECK-NOT: shfl
; CHECK-COUNT-2: mma.sync
; CHECK-NOT: shfl
; CHECK: bra
; CHECK-COUNT-8: shfl.sync
; CHECK-NOT: shfl
define spir_kernel void @k(ptr addrspace(1) %out, i32 %rounds) {
start:
  %id = call i32 @__hipze_thread_idx(i32 0)
  br label %loop
loop:
  %round = phi i32 [0, %start], [%next, %loop]
  %c = phi <8 x i32> [zeroinitializer, %start], [%d, %loop]
  %index = add i32 %id, %round
  %place = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %index
  %a = load <4 x i32>, ptr addrspace(3) %place, align 16
  store <4 x i32> zeroinitializer, ptr addrspace(3) %place, align 16
  %a0 = extractelement <4 x i32> %a, i32 0
  %a1 = extractelement <4 x i32> %a, i32 1
  %a2 = extractelement <4 x i32> %a, i32 2
  %a3 = extractelement <4 x i32> %a, i32 3
  %c0 = extractelement <8 x i32> %c, i32 0
  %c1 = extractelement <8 x i32> %c, i32 1
  %c2 = extractelement <8 x i32> %c, i32 2
  %c3 = extractelement <8 x i32> %c, i32 3
  %c4 = extractelement <8 x i32> %c, i32 4
  %c5 = extractelement <8 x i32> %c, i32 5
  %c6 = extractelement <8 x i32> %c, i32 6
  %c7 = extractelement <8 x i32> %c, i32 7
  %d = call <8 x i32> @__hipze_tile(i32 %a0, i32 %a1, i32 %a2, i32 %a3, i32 0, i32 0, i32 0, i32 0, i32 %c0, i32 %c1, i32 %c2, i32 %c3, i32 %c4, i32 %c5, i32 %c6, i32 %c7, i32 3)
  %next = add i32 %round, 1
  %goes_on = icmp ult i32 %next, %rounds
  br i1 %goes_on, label %loop, label %end
end:
  %own = getelementptr <8 x i32>, ptr addrspace(1) %out, i32 %id
  store <8 x i32> %d, ptr addrspace(1) %own
  ret void
}

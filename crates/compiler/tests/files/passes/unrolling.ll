; RUN: passes costly-loops | COSTLY
; RUN: passes large-loops | LARGE

; COSTLY: label %sines, label %sums, !llvm.loop
; COSTLY: label %sums, label %fills{{$}}
; LARGE: label %sums, label %fills, !llvm.loop
; LARGE: label %fills, label %end{{$}}
; LARGE: llvm.loop.unroll.disable
define spir_kernel void @k(float %x, i1 %goes_on, i64 %index) {
entry:
  %array = alloca [4 x float]
  br label %sines
sines:
  call float @llvm.sin.f32(float %x)
  br i1 %goes_on, label %sines, label %sums
sums:
  fadd float %x, %x
  br i1 %goes_on, label %sums, label %fills
fills:
  %element = getelementptr float, ptr %array, i64 %index
  store float %x, ptr %element
  br i1 %goes_on, label %fills, label %end
end:
  ret void
}

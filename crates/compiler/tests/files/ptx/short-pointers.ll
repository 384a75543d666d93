; RUN: ptx
; NVIDIA's assembler would give both addresses one scale, if it had to narrow them to 32 bits.

@tile = addrspace(3) global [4096 x i32] undef

; CHECK-NOT: .wide
; CHECK-COUNT-2: ld.shared.b{{16|32}} {{.*}}, [%r{{[0-9]}}
define spir_kernel void @k(ptr addrspace(1) %out, i32 %row) {
  %words = mul i32 %row, 76
  %word = getelementptr i32, ptr addrspace(3) @tile, i32 %words
  %halves = mul i32 %row, 72
  %half = getelementptr i16, ptr addrspace(3) @tile, i32 %halves
  store volatile i32 %row, ptr addrspace(3) @tile
  %first = load i32, ptr addrspace(3) %word
  %second = load i32, ptr addrspace(3) %half, align 4
  %sum = add i32 %first, %second
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; RUN: fails passes assembly

; CHECK: "s_mov_b32 exec_lo, 1" cannot run here: {{.*}}assembly cannot change EXEC (in k)
; CHECK: "s_branch 0" cannot run here: {{.*}}assembly cannot branch
; CHECK: "v_nonsense" cannot run here: {{.*}}invalid instruction
; CHECK: llvm.amdgcn.dispatch.id cannot run here: it concerns AMD's hardware
declare i64 @amdgcn.dispatch.id() memory(none)

define spir_kernel void @k(ptr addrspace(1) %out) {
  call void asm sideeffect "s_mov_b32 exec_lo, 1", ""() #0
  call void asm sideeffect "s_branch 0", ""() #0
  call void asm sideeffect "v_nonsense", ""() #0
  %id = call i64 @amdgcn.dispatch.id() #0
  store i64 %id, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "hipze.architecture"="gfx1030" }

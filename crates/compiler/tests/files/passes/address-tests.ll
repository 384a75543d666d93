; RUN: passes address-tests

@tile = addrspace(3) global [8 x i32] undef
declare i1 @__hipze_is_shared(ptr addrspace(4))

; CHECK: store i1 true
; CHECK: sub i64 {{.*}}@tile
; CHECK-NEXT: icmp ult i64 {{.*}}, 32
define spir_kernel void @k(ptr addrspace(4) %any, ptr addrspace(1) %out) {
  store i32 0, ptr addrspace(3) @tile
  %known = call i1 @__hipze_is_shared(ptr addrspace(4) addrspacecast (ptr addrspace(3) @tile to ptr addrspace(4)))
  store i1 %known, ptr addrspace(1) %out
  %tested = call i1 @__hipze_is_shared(ptr addrspace(4) %any)
  store i1 %tested, ptr addrspace(1) %out
  ret void
}

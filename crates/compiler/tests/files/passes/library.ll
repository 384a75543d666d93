; RUN: passes library
; Only what the module calls is linked in.

; CHECK-NOT: @__ockl_mul24_u32
; CHECK: define internal spir_func {{.*}}i32 @__ockl_sadd_u32
; CHECK-NOT: @__ockl_mul24_u32
declare i32 @__ockl_sadd_u32(i32, i32, i32)

define spir_kernel void @k(i32 %a) {
  call i32 @__ockl_sadd_u32(i32 %a, i32 1, i32 2)
  ret void
}

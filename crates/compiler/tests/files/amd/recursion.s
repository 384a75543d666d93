; RUN: translate gfx1100 translated
; A function that calls itself exists once, and starts by testing that its frame of 16 bytes fits the 64.
; An argument lies above the frame, and its address may be computed first. That store has a test of its own.

; CHECK: icmp samesign ugt i32 {{.*}}, 48
; CHECK: @__hipze_fault
; CHECK: icmp ugt i32 {{.*}}, 60
; CHECK: @__hipze_fault
  s_getpc_b64 s[8:9]
  s_add_u32 s8, s8, deeper@rel32@lo+4
  s_addc_u32 s9, s9, deeper@rel32@hi+12
  s_swappc_b64 s[30:31], s[8:9]

.pushsection .text.deeper, "ax"
.type deeper, @function
deeper:
  s_add_u32 s32, s32, 16
  s_add_i32 s10, s32, s2
  scratch_store_b32 off, v0, s10
  global_store_b32 v0, v0, s[4:5]
  s_getpc_b64 s[8:9]
  s_add_u32 s8, s8, deeper@rel32@lo+4
  s_addc_u32 s9, s9, deeper@rel32@hi+12
  s_swappc_b64 s[30:31], s[8:9]
  s_setpc_b64 s[30:31]
.size deeper, . - deeper
.popsection

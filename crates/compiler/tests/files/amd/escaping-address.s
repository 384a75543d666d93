; RUN: translate gfx1030 translated | KEPT
; RUN: translate gfx1030 translated | CALLED

; Both functions are called directly, and both addresses are spilled to the lanes of a vector register that then moves.
; Only that of `kept` goes on to memory, so only that function gets a second copy at the call through a pointer.

; KEPT-COUNT-2: store i32 1111,
; CALLED: store i32 2222,
; CALLED-NOT: store i32 2222,
  s_getpc_b64 s[8:9]
  s_add_u32 s8, s8, kept@rel32@lo+4
  s_addc_u32 s9, s9, kept@rel32@hi+12
  v_writelane_b32 v2, s8, 0
  v_writelane_b32 v2, s9, 1
  s_swappc_b64 s[30:31], s[8:9]
  s_getpc_b64 s[8:9]
  s_add_u32 s8, s8, called@rel32@lo+4
  s_addc_u32 s9, s9, called@rel32@hi+12
  v_writelane_b32 v2, s8, 2
  v_writelane_b32 v2, s9, 3
  s_mov_b64 s[10:11], s[8:9]
  s_swappc_b64 s[30:31], s[10:11]
  v_mov_b32 v3, v2
  v_readlane_b32 s8, v3, 0
  v_readlane_b32 s9, v3, 1
  v_mov_b32 v4, s8
  v_mov_b32 v5, s9
  global_store_dwordx2 v0, v[4:5], s[4:5] offset:1024
  s_load_dwordx2 s[10:11], s[4:5], 0
  s_waitcnt lgkmcnt(0)
  s_swappc_b64 s[30:31], s[10:11]

.macro function name, value, offset
.type \name, @function
\name:
  v_mov_b32 v1, \value
  global_store_dword v0, v1, s[4:5] offset:\offset
  s_setpc_b64 s[30:31]
.size \name, . - \name
.endm

.pushsection .text.functions, "ax"
function kept, 1111, 256
function called, 2222, 512
.popsection

; RUN: translate gfx90a pairs
; The return into the function's own loop gives that several entries. The whole wave goes through it together, though
; lanes part in the last store before a return. So it needs no flags that tell which entry is meant, and no votes.

; CHECK-NOT: {{phi i1|__hipze_ballot}}
; CHECK-COUNT-2: store
; CHECK-NOT: {{phi i1|__hipze_ballot}}
  s_getpc_b64 s[8:9]
  s_add_u32 s8, s8, deeper@rel32@lo+4
  s_addc_u32 s9, s9, deeper@rel32@hi+12
  s_swappc_b64 s[30:31], s[8:9]

.pushsection .text.deeper, "ax"
.type deeper, @function
deeper:
  s_add_u32 s32, s32, 64
  s_cmp_gt_u32 s32, s6
  s_cbranch_scc1 back
  v_writelane_b32 v2, s30, 0
again:
  s_load_dword s12, s[4:5], s32
  s_waitcnt lgkmcnt(0)
  s_bitcmp1_b32 s12, 0
  s_cbranch_scc1 skip
  s_getpc_b64 s[8:9]
  s_add_u32 s8, s8, deeper@rel32@lo+4
  s_addc_u32 s9, s9, deeper@rel32@hi+12
  s_swappc_b64 s[30:31], s[8:9]
skip:
  s_sub_u32 s7, s7, 1
  s_cbranch_scc0 again
  v_readlane_b32 s30, v2, 0
back:
  s_sub_u32 s32, s32, 64
  v_cmp_gt_u32 vcc, s7, v0
  s_and_saveexec_b64 s[14:15], vcc
  global_store_dword v0, v0, s[4:5]
  s_mov_b64 exec, s[14:15]
  s_setpc_b64 s[30:31]
.size deeper, . - deeper
.popsection

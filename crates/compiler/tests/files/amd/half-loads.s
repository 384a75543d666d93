; RUN: translate gfx90a translated | CLEARS
; RUN: translate gfx906 translated | KEEPS

; With ECC, a load into half a register clears the other half. Hand-written code joins two such loads with an OR.
; CLEARS: [[HIGH:%.*]] = shl nuw i32 %{{.*}}, 16
; CLEARS-NOT: 4660
; CLEARS: store i32 [[HIGH]]
; KEEPS: [[BOTH:%.*]] = or disjoint i32 %{{.*}}, 4660
; KEEPS: store i32 [[BOTH]]
  v_mov_b32 v1, 4660
  global_load_short_d16_hi v1, v0, s[4:5]
  s_waitcnt vmcnt(0)
  global_store_dword v0, v1, s[6:7]

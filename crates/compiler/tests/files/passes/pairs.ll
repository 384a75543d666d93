; RUN: passes primitives lock-step coordinates pairs

declare spir_func i32 @__hipze_lane()
declare spir_func i32 @__hipze_thread_idx(i32)
declare spir_func i32 @__hipze_shuffle(i32, i32)

; Lanes 32 apart are one work-item's threads, so each shuffle reads one of its two values.
; CHECK-LABEL: @k(
; CHECK-COUNT-2: load i32
; CHECK-COUNT-2: call {{.*}} @__hipze_shuffle(
; CHECK-NOT: @__hipze_shuffle(
; CHECK-COUNT-2: store i32
define spir_kernel void @k(ptr addrspace(1) %p) "hipze.architecture"="gfx90a" {
  %id = call spir_func i32 @__hipze_thread_idx(i32 0)
  %place = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %value = load i32, ptr addrspace(1) %place
  %lane = call spir_func i32 @__hipze_lane()
  %other = xor i32 %lane, 1
  %read = call spir_func i32 @__hipze_shuffle(i32 %value, i32 %other)
  store i32 %read, ptr addrspace(1) %place
  ret void
}

; The whole warp repeats a loop that polls. One address is read once for both threads.
; CHECK-LABEL: @polls(
; CHECK: round:
; CHECK: load volatile
; CHECK-NOT: load volatile
; CHECK: [[ANY:%.*]] = call {{.*}} @__hipze_ballot(
; CHECK: [[NONE:%.*]] = icmp eq i32 [[ANY]], 0
; CHECK: br i1 [[NONE]], label %{{.*}}, label %round
define spir_kernel void @polls(ptr addrspace(1) %flag) "hipze.architecture"="gfx90a" {
  br label %wait
wait:
  %seen = load volatile i32, ptr addrspace(1) %flag
  %is_clear = icmp eq i32 %seen, 0
  br i1 %is_clear, label %wait, label %done
done:
  ret void
}

; A kernel whose lanes never meet stays as it is.
; CHECK-LABEL: @alone(
; CHECK: store i32
; CHECK-NOT: store i32
; CHECK: "name":"k"
; CHECK-SAME: "paired":true
; CHECK-SAME: "name":"alone"
; CHECK-NOT: "paired"
define spir_kernel void @alone(ptr addrspace(1) %p) "hipze.architecture"="gfx90a" {
  store i32 1, ptr addrspace(1) %p
  ret void
}

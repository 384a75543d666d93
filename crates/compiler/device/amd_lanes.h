// AMD's cross-lane built-ins. The size of the warp becomes a constant when the library is linked.
#pragma once

namespace {

HIPZE_DEVICE u64 ballot(bool predicate) { return __hipze_ballot(predicate) | u64(__hipze_ballot_high(predicate)) << 32; }
HIPZE_DEVICE u32 wrapped(u32 lane) { return lane & (__hipze_warp_size() - 1); }

// These two leave no arithmetic of 64 bits in a warp of 32.
HIPZE_DEVICE bool is_active(u32 lane) {
  const u32 low = __hipze_ballot(true), high = __hipze_ballot_high(true);
  return (wrapped(lane) < 32 ? low : high) >> lane % 32 & 1;
}
HIPZE_DEVICE int highest(u64 lanes) { return lanes >> 32 ? 63 - __builtin_clz(lanes >> 32) : 31 - __builtin_clzg(u32(lanes), 32); }

// As on AMD's hardware, an inactive lane reads as 0.
HIPZE_DEVICE int pull(int value, u32 lane) {
  const int read = __hipze_shuffle(value, lane);
  return is_active(lane) ? read : 0;
}

HIPZE_DEVICE u32 quad_source(u32 lane, u32 pattern) { return (lane & ~3u) | (pattern >> lane % 4 * 2 & 3); }

// The lane that a DPP control reads, or -1. A row has 16 lanes.
HIPZE_DEVICE int dpp_source(int lane, int control) {
  const int row = lane & ~15, column = lane & 15, amount = control & 15;
  if (control < 0x100) return quad_source(lane, control);
  switch (control & ~15) {
    case 0x100: return column + amount < 16 ? lane + amount : -1;
    case 0x110: return column >= amount ? lane - amount : -1;
    case 0x120: return row | ((column - amount) & 15);
    case 0x150: return row | amount;
    case 0x160: return lane ^ amount;
  }
  switch (control) {
    case 0x130: return wrapped(lane + 1) ? lane + 1 : -1;
    case 0x134: return wrapped(lane + 1);
    case 0x138: return lane - 1;
    case 0x13c: return wrapped(lane - 1);
    case 0x140: return lane ^ 15;
    case 0x141: return lane ^ 7;
    case 0x142: return row - 1;
    case 0x143: return lane < 32 ? -1 : 31;
  }
  __hipze_fault(Fault::Trap);
}

// The lane that a pattern of `ds_swizzle` reads, in a warp of 32.
HIPZE_DEVICE u32 swizzle_in_half(u32 lane, u32 pattern) {
  const u32 kept = pattern & 31, second = pattern >> 5 & 31;
  if (pattern >= 0xe000) return (__builtin_bitreverse32(lane) >> 27 >> __builtin_popcount(kept)) | (lane & kept);
  if (pattern >= 0xc000) return (lane & kept) | ((pattern & 0x400 ? lane - second : lane + second) & ~kept & 31);
  if (pattern >= 0x8000) return quad_source(lane, pattern);
  return ((lane & kept) | second) ^ (pattern >> 10 & 31);
}

HIPZE_DEVICE u32 swizzle_source(u32 lane, u32 pattern) { return (lane & 32) | swizzle_in_half(lane % 32, pattern); }

// The highest of the lanes in `mask` that names this one, or -1.
HIPZE_DEVICE int sender(u32 target, u64 mask) {
#pragma unroll
  for (u32 bit = 0; bit < 6; bit++) {
    if (1 << bit == __hipze_warp_size()) break;
    const u64 set = ballot(target >> bit & 1);
    mask &= __hipze_lane() >> bit & 1 ? set : ~set;
  }
  return highest(mask);
}

}  // namespace

// In the state machine of a recursion: whether no lane is deeper than this one, or as deep and at an earlier state.
EXPORT bool __hipze_is_next(int depth, u32 state) {
  for (u64 ahead = ballot(true);;) {
    const u32 leader = highest(ahead), its_state = __hipze_shuffle(state, leader);
    const int its_depth = __hipze_shuffle(depth, leader);
    ahead = ballot(depth > its_depth || (depth == its_depth && state < its_state));
    if (!ahead) return depth == its_depth && state == its_state;
  }
}

EXPORT u32 __ockl_lane_u32() { return __hipze_lane(); }
EXPORT u32 __builtin_amdgcn_mbcnt_lo(u32 mask, u32 base) {
  const u32 lane = __hipze_lane();
  if (mask == ~0u) return base + __builtin_elementwise_min(lane, 32u);
  return base + __builtin_popcount(lane < 32 ? mask & ((1u << lane) - 1) : mask);
}
EXPORT u32 __builtin_amdgcn_mbcnt_hi(u32 mask, u32 base) {
  const u32 before = __builtin_elementwise_sub_sat(__hipze_lane(), 32u);
  return base + (mask == ~0u ? before : __builtin_popcount(mask & ((1u << before) - 1)));
}
EXPORT u32 __ockl_activelane_u32() {
  return __builtin_amdgcn_mbcnt_hi(__hipze_ballot_high(true), __builtin_amdgcn_mbcnt_lo(__hipze_ballot(true), 0));
}

EXPORT u32 __builtin_amdgcn_ballot_w32(bool predicate) { return __hipze_ballot(predicate); }
EXPORT u64 __builtin_amdgcn_ballot_w64(bool predicate) { return ballot(predicate); }
EXPORT u64 __builtin_amdgcn_read_exec() { return ballot(true); }
EXPORT u32 __builtin_amdgcn_read_exec_lo() { return __hipze_ballot(true); }
EXPORT u32 __builtin_amdgcn_read_exec_hi() { return __hipze_ballot_high(true); }
EXPORT bool __ockl_wfany_i32(int predicate) { return ballot(predicate) != 0; }
EXPORT bool __ockl_wfall_i32(int predicate) { return ballot(!predicate) == 0; }

// The predicates have LLVM's numbers: eq, ne, four unsigned ones and four signed ones, from 32.
EXPORT u64 __builtin_amdgcn_uicmp(u32 a, u32 b, int predicate) {
  if (predicate >= 38) a ^= 1u << 31, b ^= 1u << 31, predicate -= 4;
  const bool outcomes[] = {a == b, a != b, a > b, a >= b, a < b, a <= b};
  return ballot(outcomes[predicate - 32]);
}

EXPORT int __builtin_amdgcn_readlane(int value, int lane) { return __hipze_read_lane(value, wrapped(lane)); }
EXPORT int __builtin_amdgcn_readfirstlane(int value) { return __hipze_first_lane(value); }
EXPORT int __builtin_amdgcn_ds_bpermute(int address, int value) { return pull(value, wrapped(address >> 2)); }

// Of several lanes that send to one, the highest wins.
EXPORT int __builtin_amdgcn_ds_permute(int address, int value) {
  const int from = sender(address >> 2, ballot(true)), read = __hipze_shuffle(value, wrapped(from));
  return from < 0 ? 0 : read;
}

EXPORT int __builtin_amdgcn_ds_swizzle(int value, int pattern) { return pull(value, swizzle_source(__hipze_lane(), pattern)); }

EXPORT int __builtin_amdgcn_update_dpp(int old, int value, int control, int row_mask, int bank_mask,
                                       bool bound_control) {
  const int lane = __hipze_lane(), source = dpp_source(lane, control);
  const int read = __hipze_shuffle(value, wrapped(source));
  const bool valid = is_active(source) & (source >= 0);
  const bool enabled = row_mask >> lane / 16 & bank_mask >> lane / 4 % 4 & 1;
  return !enabled ? old : valid ? read : bound_control ? 0 : old;
}

EXPORT int __builtin_amdgcn_mov_dpp(int value, int control, int row_mask, int bank_mask, bool bound_control) {
  return __builtin_amdgcn_update_dpp(value, value, control, row_mask, bank_mask, bound_control);
}

EXPORT void __builtin_amdgcn_wave_barrier() { __hipze_warp_barrier(); }

// AMD's cross-lane built-ins, for a warp of 32.
#pragma once

namespace {

HIPZE_DEVICE bool is_active(u32 lane) { return __hipze_ballot(true) >> lane & 1; }

// As on AMD's hardware, an inactive lane reads as 0.
HIPZE_DEVICE int pull(int value, u32 lane) {
  const int read = __hipze_shuffle(value, lane);
  return is_active(lane) ? read : 0;
}

HIPZE_DEVICE u32 quad_source(u32 lane, u32 pattern) { return (lane & ~3u) | (pattern >> lane % 4 * 2 & 3); }

// The lane that a DPP control reads, or -1. A row has 16 lanes.
HIPZE_DEVICE int dpp_source(int lane, int control) {
  const int row = lane & 16, column = lane & 15, amount = control & 15;
  if (control < 0x100) return quad_source(lane, control);
  switch (control & ~15) {
    case 0x100: return column + amount < 16 ? lane + amount : -1;
    case 0x110: return column >= amount ? lane - amount : -1;
    case 0x120: return row | ((column - amount) & 15);
    case 0x150: return row | amount;
    case 0x160: return lane ^ amount;
  }
  switch (control) {
    case 0x130: return lane < 31 ? lane + 1 : -1;
    case 0x134: return (lane + 1) & 31;
    case 0x138: return lane - 1;
    case 0x13c: return (lane - 1) & 31;
    case 0x140: return lane ^ 15;
    case 0x141: return lane ^ 7;
    case 0x142: return row - 1;
    case 0x143: return -1;
  }
  __hipze_fault(Fault::Trap);
}

// The lane that a pattern of `ds_swizzle` reads.
HIPZE_DEVICE u32 swizzle_source(u32 lane, u32 pattern) {
  const u32 kept = pattern & 31, second = pattern >> 5 & 31;
  if (pattern >= 0xe000) return (__builtin_bitreverse32(lane) >> 27 >> __builtin_popcount(kept)) | (lane & kept);
  if (pattern >= 0xc000) return (lane & kept) | ((pattern & 0x400 ? lane - second : lane + second) & ~kept & 31);
  if (pattern >= 0x8000) return quad_source(lane, pattern);
  return ((lane & kept) | second) ^ (pattern >> 10 & 31);
}

// Those of the lanes in `mask` whose address in a `ds_permute` is this lane's.
HIPZE_DEVICE u32 senders(u32 address, u32 mask) {
#pragma unroll
  for (u32 bit = 0; bit < 5; bit++) {
    const u32 set = __hipze_ballot(address >> (bit + 2) & 1);
    mask &= __hipze_lane() >> bit & 1 ? set : ~set;
  }
  return mask;
}

}  // namespace

EXPORT u32 __ockl_lane_u32() { return __hipze_lane(); }
EXPORT u32 __builtin_amdgcn_mbcnt_lo(u32 mask, u32 base) {
  return base + (mask == ~0u ? __hipze_lane() : __builtin_popcount(mask & ((1u << __hipze_lane()) - 1)));
}
EXPORT u32 __builtin_amdgcn_mbcnt_hi(u32, u32 base) { return base; }
EXPORT u32 __ockl_activelane_u32() { return __builtin_amdgcn_mbcnt_lo(__hipze_ballot(true), 0); }

EXPORT u32 __builtin_amdgcn_ballot_w32(bool predicate) { return __hipze_ballot(predicate); }
EXPORT u64 __builtin_amdgcn_ballot_w64(bool predicate) { return __hipze_ballot(predicate); }
EXPORT u64 __builtin_amdgcn_read_exec() { return __hipze_ballot(true); }
EXPORT u32 __builtin_amdgcn_read_exec_lo() { return __hipze_ballot(true); }
EXPORT u32 __builtin_amdgcn_read_exec_hi() { return 0; }
EXPORT bool __ockl_wfany_i32(int predicate) { return __hipze_ballot(predicate) != 0; }
EXPORT bool __ockl_wfall_i32(int predicate) { return __hipze_ballot(!predicate) == 0; }

// The predicates have LLVM's numbers: eq, ne, four unsigned ones and four signed ones, from 32.
EXPORT u64 __builtin_amdgcn_uicmp(u32 a, u32 b, int predicate) {
  if (predicate >= 38) a ^= 1u << 31, b ^= 1u << 31, predicate -= 4;
  const bool outcomes[] = {a == b, a != b, a > b, a >= b, a < b, a <= b};
  return __hipze_ballot(outcomes[predicate - 32]);
}

EXPORT int __builtin_amdgcn_readlane(int value, int lane) { return __hipze_shuffle(value, lane & 31); }
EXPORT int __builtin_amdgcn_readfirstlane(int value) { return __hipze_first_lane(value); }
EXPORT int __builtin_amdgcn_ds_bpermute(int address, int value) { return pull(value, address >> 2 & 31); }

// Of several lanes that send to one, the highest wins.
EXPORT int __builtin_amdgcn_ds_permute(int address, int value) {
  const u32 from = senders(address, __hipze_ballot(true));
  const int read = __hipze_shuffle(value, 31 - __builtin_clz(from | 1));
  return from ? read : 0;
}

EXPORT int __builtin_amdgcn_ds_swizzle(int value, int pattern) { return pull(value, swizzle_source(__hipze_lane(), pattern)); }

EXPORT int __builtin_amdgcn_update_dpp(int old, int value, int control, int row_mask, int bank_mask,
                                       bool bound_control) {
  const int lane = __hipze_lane(), source = dpp_source(lane, control);
  const int read = __hipze_shuffle(value, source & 31);
  const bool valid = is_active(source & 31) & (source >= 0);
  const bool enabled = row_mask >> lane / 16 & bank_mask >> lane / 4 % 4 & 1;
  return !enabled ? old : valid ? read : bound_control ? 0 : old;
}

EXPORT int __builtin_amdgcn_mov_dpp(int value, int control, int row_mask, int bank_mask, bool bound_control) {
  return __builtin_amdgcn_update_dpp(value, value, control, row_mask, bank_mask, bound_control);
}

EXPORT void __builtin_amdgcn_wave_barrier() { __hipze_warp_barrier(); }

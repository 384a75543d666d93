// Votes, shuffles, matches and reductions among the lanes of a warp. Masks have 64 bits, as on AMD.
#pragma once

#include <hip/detail/device/ockl.h>
#include <hip/detail/device/coordinates.h>

namespace __hipze {

// A bit for each lane of a warp.
#if __HIPZE_WARP_SIZE__ == 64
typedef unsigned long long Lanes;
HIPZE_DEVICE Lanes ballot(bool predicate) { return __hipze_ballot(predicate) | Lanes(__hipze_ballot_high(predicate)) << 32; }
#else
typedef unsigned Lanes;
HIPZE_DEVICE Lanes ballot(bool predicate) { return __hipze_ballot(predicate); }
#endif
static constexpr Lanes all_lanes = ~Lanes(0);

HIPZE_DEVICE Lanes lanes_below(unsigned lane) { return (Lanes(1) << lane) - 1; }
HIPZE_DEVICE unsigned lowest(Lanes lanes) { return unsigned(__builtin_ctzg(lanes)); }
HIPZE_DEVICE unsigned count_of(Lanes lanes) { return unsigned(__builtin_popcountg(lanes)); }

template <class Mask> HIPZE_DEVICE Lanes lanes_of(Mask mask) {
  static_assert(warpSize == 32 || sizeof(Mask) == 8, "with warps of 64, a mask must have 64 bits");
  return Lanes(mask);
}

}  // namespace __hipze

HIPZE_DEVICE unsigned __lane_id() { return __hipze_lane(); }
HIPZE_DEVICE unsigned long long __lanemask_eq() { return __hipze::Lanes(1) << __lane_id(); }
HIPZE_DEVICE unsigned long long __lanemask_lt() { return __hipze::lanes_below(__lane_id()); }
HIPZE_DEVICE unsigned long long __lanemask_gt() { return __hipze::ballot(true) & (~__hipze::Lanes(1) << __lane_id()); }
HIPZE_DEVICE unsigned __mbcnt_lo(unsigned mask, unsigned base) { return __builtin_amdgcn_mbcnt_lo(mask, base); }
HIPZE_DEVICE unsigned __mbcnt_hi(unsigned mask, unsigned base) { return __builtin_amdgcn_mbcnt_hi(mask, base); }

HIPZE_DEVICE unsigned long long __ballot(int predicate) { return __hipze::ballot(predicate != 0); }
HIPZE_DEVICE unsigned long long __ballot64(int predicate) { return __ballot(predicate); }
HIPZE_DEVICE int __any(int predicate) { return __hipze::ballot(predicate != 0) != 0; }
HIPZE_DEVICE int __all(int predicate) { return __hipze::ballot(predicate == 0) == 0; }

namespace __hipze {

// Any trivially copyable value as the 32-bit words that lanes can exchange.
template <class Value> struct Words {
  static constexpr unsigned count = (sizeof(Value) + 3) / 4;
  unsigned at[count];

  HIPZE_DEVICE explicit Words(const Value& value) : at{} { __builtin_memcpy(at, &value, sizeof(Value)); }
};

template <class Value> HIPZE_DEVICE Value read_lane(Value value, unsigned lane) {
  Words<Value> words(value);
#pragma unroll
  for (unsigned i = 0; i < Words<Value>::count; i++) words.at[i] = __hipze_shuffle(words.at[i], lane % warpSize);
  __builtin_memcpy((void*)&value, words.at, sizeof(Value));
  return value;
}

// The lane that each kind of shuffle reads. A source outside the caller's section of `width` lanes is the caller.
HIPZE_DEVICE unsigned lane_at(int source, int width) {
  return (__lane_id() & ~unsigned(width - 1)) | unsigned(source & (width - 1));
}
HIPZE_DEVICE unsigned lane_up(unsigned delta, int width) {
  return (__lane_id() & unsigned(width - 1)) >= delta ? __lane_id() - delta : __lane_id();
}
HIPZE_DEVICE unsigned lane_down(unsigned delta, int width) {
  return (__lane_id() & unsigned(width - 1)) + delta < unsigned(width) ? __lane_id() + delta : __lane_id();
}
HIPZE_DEVICE unsigned lane_xor(int bits, int width) {
  unsigned source = __lane_id() ^ unsigned(bits);
  return source <= (__lane_id() | unsigned(width - 1)) ? source : __lane_id();
}

// The active lanes whose value has the same bits as the caller's.
template <class Value> HIPZE_DEVICE Lanes match(Value value) {
  const Words<Value> own(value);
  Lanes result = 0;
  for (Lanes left = ballot(true); left;) {
    const Words<Value> first(read_lane(value, lowest(left)));
    bool same = true;
    for (unsigned i = 0; i < Words<Value>::count; i++) same &= first.at[i] == own.at[i];
    const Lanes group = ballot(same);
    if (same) result = group;
    left &= ~group;
  }
  return result;
}

// Combines the values of the lanes in `mask`. Groups with different masks may do so side by side.
template <class Value, class Combine> HIPZE_DEVICE Value reduce(Lanes mask, Value value, Combine combine) {
  if (ballot(mask == all_lanes) == all_lanes) {
#pragma unroll
    for (unsigned bit = warpSize / 2; bit; bit /= 2) value = combine(value, read_lane(value, __lane_id() ^ bit));
    return value;
  }
  Lanes left = mask & ballot(true);
  Value result = read_lane(value, lowest(left));
  for (left &= left - 1; ballot(left != 0); left &= left - 1) {
    Value next = read_lane(value, left ? lowest(left) : __lane_id());
    if (left) result = combine(result, next);
  }
  return result;
}

}  // namespace __hipze

// Overloads, not templates: narrow integers are promoted, and programs add their own for other types.
#define HIPZE_SHUFFLES(KIND, Value)                                           \
  KIND Value __shfl(Value value, int source, int width = warpSize) {          \
    return __hipze::read_lane(value, __hipze::lane_at(source, width));        \
  }                                                                           \
  KIND Value __shfl_up(Value value, unsigned delta, int width = warpSize) {   \
    return __hipze::read_lane(value, __hipze::lane_up(delta, width));         \
  }                                                                           \
  KIND Value __shfl_down(Value value, unsigned delta, int width = warpSize) { \
    return __hipze::read_lane(value, __hipze::lane_down(delta, width));       \
  }                                                                           \
  KIND Value __shfl_xor(Value value, int bits, int width = warpSize) {        \
    return __hipze::read_lane(value, __hipze::lane_xor(bits, width));         \
  }
HIPZE_SHUFFLES(HIPZE_DEVICE, int)
HIPZE_SHUFFLES(HIPZE_DEVICE, unsigned)
HIPZE_SHUFFLES(HIPZE_DEVICE, long)
HIPZE_SHUFFLES(HIPZE_DEVICE, unsigned long)
HIPZE_SHUFFLES(HIPZE_DEVICE, long long)
HIPZE_SHUFFLES(HIPZE_DEVICE, unsigned long long)
HIPZE_SHUFFLES(HIPZE_DEVICE, float)
HIPZE_SHUFFLES(HIPZE_DEVICE, double)

// The device library's forms of two built-ins, which need no constant operands.
extern "C" __device__ int __hipze_swizzle(int, int) __asm__("__builtin_amdgcn_ds_swizzle");
extern "C" __device__ int __hipze_move_dpp(int, int, int, int, bool) __asm__("__builtin_amdgcn_mov_dpp");

HIPZE_DEVICE unsigned __hip_ds_bpermute(int address, unsigned value) {
  return unsigned(__builtin_amdgcn_ds_bpermute(address, int(value)));
}
HIPZE_DEVICE unsigned __hip_ds_permute(int address, unsigned value) {
  return unsigned(__builtin_amdgcn_ds_permute(address, int(value)));
}
HIPZE_DEVICE unsigned __hip_ds_swizzle(unsigned value, int pattern) {
  return unsigned(__hipze_swizzle(int(value), pattern));
}
HIPZE_DEVICE float __hip_ds_bpermutef(int address, float value) {
  return __builtin_bit_cast(float, __hip_ds_bpermute(address, __builtin_bit_cast(unsigned, value)));
}
HIPZE_DEVICE float __hip_ds_permutef(int address, float value) {
  return __builtin_bit_cast(float, __hip_ds_permute(address, __builtin_bit_cast(unsigned, value)));
}
HIPZE_DEVICE float __hip_ds_swizzlef(float value, int pattern) {
  return __builtin_bit_cast(float, __hip_ds_swizzle(__builtin_bit_cast(unsigned, value), pattern));
}
HIPZE_DEVICE int __hip_move_dpp(int value, int control, int row_mask, int bank_mask, bool bound_control) {
  return __hipze_move_dpp(value, control, row_mask, bank_mask, bound_control);
}
template <int pattern> HIPZE_DEVICE unsigned __hip_ds_swizzle_N(unsigned value) { return __hip_ds_swizzle(value, pattern); }
template <int pattern> HIPZE_DEVICE float __hip_ds_swizzlef_N(float value) { return __hip_ds_swizzlef(value, pattern); }
template <int control, int row_mask, int bank_mask, bool bound_control> HIPZE_DEVICE int __hip_move_dpp_N(int value) {
  return __hip_move_dpp(value, control, row_mask, bank_mask, bound_control);
}
template <class Value> HIPZE_DEVICE Value __hip_readfirstlane(Value value) {
  return __hipze::read_lane(value, __hipze_first_lane(__lane_id()));
}

// Code written before HIP had the functions below brings its own, as macros or functions. The parentheses keep such
// macros away, and being templates lets such functions win.
#ifndef HIP_DISABLE_WARP_SYNC_BUILTINS
template <class = void> HIPZE_DEVICE unsigned long long(__activemask)() { return __hipze::ballot(true); }
template <class Mask = unsigned> HIPZE_DEVICE void(__syncwarp)(Mask = Mask()) { __hipze_warp_barrier(); }

template <class Mask> HIPZE_DEVICE unsigned long long(__ballot_sync)(Mask mask, int predicate) {
  return __hipze::ballot(predicate != 0) & __hipze::lanes_of(mask);
}
template <class Mask> HIPZE_DEVICE int(__any_sync)(Mask mask, int predicate) {
  return (__ballot_sync)(mask, predicate) != 0;
}
template <class Mask> HIPZE_DEVICE int(__all_sync)(Mask mask, int predicate) {
  return (__ballot_sync)(mask, !predicate) == 0;
}

template <class Mask, class Value> HIPZE_DEVICE Value(__shfl_sync)(Mask, Value value, int source, int width = warpSize) {
  return __hipze::read_lane(value, __hipze::lane_at(source, width));
}
template <class Mask, class Value>
HIPZE_DEVICE Value(__shfl_up_sync)(Mask, Value value, unsigned delta, int width = warpSize) {
  return __hipze::read_lane(value, __hipze::lane_up(delta, width));
}
template <class Mask, class Value>
HIPZE_DEVICE Value(__shfl_down_sync)(Mask, Value value, unsigned delta, int width = warpSize) {
  return __hipze::read_lane(value, __hipze::lane_down(delta, width));
}
template <class Mask, class Value>
HIPZE_DEVICE Value(__shfl_xor_sync)(Mask, Value value, int bits, int width = warpSize) {
  return __hipze::read_lane(value, __hipze::lane_xor(bits, width));
}

// A program's own shuffle may have other integer types than those above, so that neither fits a call better. These then do.
#define HIPZE_ANY_INTEGERS(name, Operand)                                                                                       \
  template <class Mask, class Value, class Integer, class Width = int,                                                          \
            class = typename __hipze::EnableIf<__is_arithmetic(Value) && __is_integral(Integer) && __is_integral(Width)>::type> \
  HIPZE_DEVICE Value(name)(Mask mask, Value value, Integer operand, Width width = warpSize) {                                   \
    return (::name<Mask, Value>)(mask, value, Operand(operand), int(width));                                                    \
  }
HIPZE_ANY_INTEGERS(__shfl_sync, int)
HIPZE_ANY_INTEGERS(__shfl_up_sync, unsigned)
HIPZE_ANY_INTEGERS(__shfl_down_sync, unsigned)
HIPZE_ANY_INTEGERS(__shfl_xor_sync, int)
#undef HIPZE_ANY_INTEGERS

template <class Mask, class Value> HIPZE_DEVICE unsigned long long(__match_any_sync)(Mask mask, Value value) {
  return __hipze::match(value) & __hipze::lanes_of(mask);
}
template <class Mask, class Value>
HIPZE_DEVICE unsigned long long(__match_all_sync)(Mask mask, Value value, int* all_same) {
  const unsigned long long lanes = (__ballot_sync)(mask, true);
  *all_same = (__match_any_sync)(mask, value) == lanes;
  return *all_same ? lanes : 0;
}
template <class Value> HIPZE_DEVICE unsigned long long(__match_any)(Value value) { return __hipze::match(value); }
template <class Value> HIPZE_DEVICE unsigned long long(__match_all)(Value value, int* all_same) {
  return (__match_all_sync)(~0ull, value, all_same);
}

#define HIPZE_REDUCTION(name, expression)                                                                       \
  template <class Mask, class Value> HIPZE_DEVICE Value(name)(Mask mask, Value value) {                         \
    return __hipze::reduce(__hipze::lanes_of(mask), value, [](Value a, Value b) { return Value(expression); }); \
  }
HIPZE_REDUCTION(__reduce_add_sync, a + b)
HIPZE_REDUCTION(__reduce_min_sync, b < a ? b : a)
HIPZE_REDUCTION(__reduce_max_sync, a < b ? b : a)
HIPZE_REDUCTION(__reduce_and_sync, a& b)
HIPZE_REDUCTION(__reduce_or_sync, a | b)
HIPZE_REDUCTION(__reduce_xor_sync, a ^ b)
#undef HIPZE_REDUCTION
#endif

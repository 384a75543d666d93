// The operations that the compiler itself implements. The rest of the device language is written in terms of them.
// Objects built with -fgpu-rdc refer to these names, so none may change.
#pragma once

#include <hip/detail/host_defines.h>

#define HIPZE_DEVICE __device__ __forceinline__
#define HIPZE_PURE __device__ __attribute__((const))

extern "C" {
// `axis` is 0, 1 or 2.
HIPZE_PURE unsigned __hipze_thread_idx(unsigned axis);
HIPZE_PURE unsigned __hipze_block_idx(unsigned axis);
HIPZE_PURE unsigned __hipze_block_dim(unsigned axis);
HIPZE_PURE unsigned __hipze_grid_dim(unsigned axis);

// Waits for the block's threads, and orders their accesses to shared and global memory.
__device__ void __hipze_barrier();

// Warp operations, among the lanes that execute them together. `lane` must be below `warpSize`.
HIPZE_PURE unsigned __hipze_lane();
__device__ unsigned __hipze_shuffle(unsigned value, unsigned lane);
__device__ unsigned __hipze_first_lane(unsigned value);
// The lanes from 0 to 31, and those from 32 to 63.
__device__ unsigned __hipze_ballot(bool predicate);
__device__ unsigned __hipze_ballot_high(bool predicate);
__device__ void __hipze_warp_barrier();

// Nanoseconds.
__device__ unsigned long long __hipze_clock();

HIPZE_PURE void* __hipze_dynamic_shared();
HIPZE_PURE unsigned __hipze_dynamic_shared_bytes();
HIPZE_PURE unsigned __hipze_static_shared_bytes();
HIPZE_PURE bool __hipze_is_shared(const void* pointer);
HIPZE_PURE bool __hipze_is_private(const void* pointer);

// Conversions, rounded to nearest even, towards zero, up and down. Those to integers saturate, and turn NaN into 0.
#define HIPZE_CONVERSIONS(To, to, From, from)                \
  HIPZE_PURE To __hipze_convert_rte_##to##_##from(From); \
  HIPZE_PURE To __hipze_convert_rtz_##to##_##from(From); \
  HIPZE_PURE To __hipze_convert_rtp_##to##_##from(From); \
  HIPZE_PURE To __hipze_convert_rtn_##to##_##from(From);
#define HIPZE_INTEGER_CONVERSIONS(Integer, integer) \
  HIPZE_CONVERSIONS(Integer, integer, float, f32)   \
  HIPZE_CONVERSIONS(Integer, integer, double, f64)  \
  HIPZE_CONVERSIONS(float, f32, Integer, integer)   \
  HIPZE_CONVERSIONS(double, f64, Integer, integer)
HIPZE_INTEGER_CONVERSIONS(int, s32)
HIPZE_INTEGER_CONVERSIONS(unsigned, u32)
HIPZE_INTEGER_CONVERSIONS(long long, s64)
HIPZE_INTEGER_CONVERSIONS(unsigned long long, u64)
HIPZE_CONVERSIONS(float, f32, double, f64)
#undef HIPZE_INTEGER_CONVERSIONS
#undef HIPZE_CONVERSIONS

// Relaxed atomic additions of two halves or two bfloats, for the device.
__device__ unsigned __hipze_atomic_add_v2f16(unsigned* cell, unsigned pair);
__device__ unsigned __hipze_atomic_add_v2bf16(unsigned* cell, unsigned pair);
}

// The built-ins and library functions of AMD's compiler that code for the AMD platform calls directly. The device
// library defines them for a warp of 32 lanes.
#pragma once

#include <hip/detail/device/primitives.h>

extern "C" {
HIPZE_PURE float __builtin_amdgcn_exp2f(float);
HIPZE_PURE float __builtin_amdgcn_logf(float);
HIPZE_PURE float __builtin_amdgcn_sinf(float turns);
HIPZE_PURE float __builtin_amdgcn_cosf(float turns);
HIPZE_PURE float __builtin_amdgcn_sqrtf(float);
HIPZE_PURE double __builtin_amdgcn_sqrt(double);
HIPZE_PURE float __builtin_amdgcn_rsqf(float);
HIPZE_PURE double __builtin_amdgcn_rsq(double);
HIPZE_PURE float __builtin_amdgcn_rcpf(float);
HIPZE_PURE double __builtin_amdgcn_rcp(double);
HIPZE_PURE float __builtin_amdgcn_ldexpf(float, int);
HIPZE_PURE double __builtin_amdgcn_ldexp(double, int);
HIPZE_PURE float __builtin_amdgcn_fractf(float);
HIPZE_PURE float __builtin_amdgcn_fmed3f(float, float, float);

HIPZE_PURE unsigned __builtin_amdgcn_alignbit(unsigned high, unsigned low, unsigned bits);
HIPZE_PURE unsigned __builtin_amdgcn_alignbyte(unsigned high, unsigned low, unsigned bytes);
HIPZE_PURE unsigned __builtin_amdgcn_perm(unsigned high, unsigned low, unsigned selectors);
HIPZE_PURE unsigned __builtin_amdgcn_ubfe(unsigned value, unsigned offset, unsigned width);
HIPZE_PURE unsigned __builtin_amdgcn_sbfe(unsigned value, unsigned offset, unsigned width);
HIPZE_PURE int __builtin_amdgcn_sdot4(int a, int b, int sum, bool saturate);
HIPZE_PURE unsigned __builtin_amdgcn_udot4(unsigned a, unsigned b, unsigned sum, bool saturate);

HIPZE_PURE unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned base);
HIPZE_PURE unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned base);
__device__ int __builtin_amdgcn_ds_bpermute(int byte_address, int value);
__device__ int __builtin_amdgcn_ds_permute(int byte_address, int value);
__device__ int __builtin_amdgcn_ds_swizzle(int value, int pattern);
__device__ int __builtin_amdgcn_mov_dpp(int value, int control, int row_mask, int bank_mask, bool bound_control);
__device__ int __builtin_amdgcn_update_dpp(int old, int value, int control, int row_mask, int bank_mask,
                                           bool bound_control);
__device__ int __builtin_amdgcn_readlane(int value, int lane);
__device__ int __builtin_amdgcn_readfirstlane(int value);
__device__ unsigned __builtin_amdgcn_ballot_w32(bool);
__device__ unsigned long __builtin_amdgcn_ballot_w64(bool);
__device__ unsigned long __builtin_amdgcn_uicmp(unsigned a, unsigned b, int predicate);
__device__ unsigned long __builtin_amdgcn_read_exec();
__device__ unsigned __builtin_amdgcn_read_exec_lo();
__device__ unsigned __builtin_amdgcn_read_exec_hi();
__device__ void __builtin_amdgcn_wave_barrier();
__device__ void __builtin_amdgcn_s_barrier();
__device__ void __builtin_amdgcn_s_waitcnt(int counters);
__device__ void __builtin_amdgcn_s_sleep(int duration);
__device__ void __builtin_amdgcn_s_setprio(short priority);
__device__ void __builtin_amdgcn_sched_barrier(int mask);
__device__ unsigned long __builtin_amdgcn_s_memtime();
__device__ unsigned long __builtin_amdgcn_s_memrealtime();
__device__ void __builtin_amdgcn_fence(int order, const char* scope, ...);
__device__ unsigned __builtin_amdgcn_atomic_inc32(volatile unsigned* cell, unsigned limit, int order,
                                                  const char* scope);
__device__ unsigned __builtin_amdgcn_atomic_dec32(volatile unsigned* cell, unsigned limit, int order,
                                                  const char* scope);

HIPZE_PURE __SIZE_TYPE__ __ockl_get_local_id(unsigned axis);
HIPZE_PURE __SIZE_TYPE__ __ockl_get_group_id(unsigned axis);
HIPZE_PURE __SIZE_TYPE__ __ockl_get_local_size(unsigned axis);
HIPZE_PURE __SIZE_TYPE__ __ockl_get_num_groups(unsigned axis);
HIPZE_PURE __SIZE_TYPE__ __ockl_get_global_id(unsigned axis);
HIPZE_PURE __SIZE_TYPE__ __ockl_get_global_size(unsigned axis);
HIPZE_PURE unsigned __ockl_lane_u32();
__device__ unsigned __ockl_activelane_u32();
__device__ bool __ockl_wfany_i32(int);
__device__ bool __ockl_wfall_i32(int);
__device__ int __ockl_wgred_add_i32(int);
__device__ int __ockl_wgred_and_i32(int);
__device__ int __ockl_wgred_or_i32(int);
__device__ int __ockl_grid_is_valid();
__device__ void __ockl_grid_sync();
__device__ int __ockl_multi_grid_is_valid();
__device__ unsigned __ockl_multi_grid_num_grids();
__device__ unsigned __ockl_multi_grid_grid_rank();
__device__ unsigned __ockl_multi_grid_size();
__device__ unsigned __ockl_multi_grid_thread_rank();
__device__ void __ockl_multi_grid_sync();
__device__ unsigned __smid();
__device__ unsigned long __ockl_steadyctr_u64();
__device__ void __ockl_atomic_add_noret_f32(float* cell, float value);
HIPZE_PURE unsigned __ockl_clz_u32(unsigned);
HIPZE_PURE unsigned long __ockl_clz_u64(unsigned long);
HIPZE_PURE int __ockl_mul24_i32(int, int);
HIPZE_PURE unsigned __ockl_mul24_u32(unsigned, unsigned);
HIPZE_PURE int __ockl_mul_hi_i32(int, int);
HIPZE_PURE unsigned __ockl_mul_hi_u32(unsigned, unsigned);
HIPZE_PURE unsigned __ockl_sadd_u32(unsigned a, unsigned b, unsigned sum);
HIPZE_PURE int __ockl_sdot8(int a, int b, int sum, bool saturate);
HIPZE_PURE unsigned __ockl_udot8(unsigned a, unsigned b, unsigned sum, bool saturate);
}

#define HIPZE_AXES(name, primitive)                                                   \
  HIPZE_DEVICE unsigned __builtin_amdgcn_##name##_x() { return primitive(0); } \
  HIPZE_DEVICE unsigned __builtin_amdgcn_##name##_y() { return primitive(1); } \
  HIPZE_DEVICE unsigned __builtin_amdgcn_##name##_z() { return primitive(2); }
HIPZE_AXES(workitem_id, __hipze_thread_idx)
HIPZE_AXES(workgroup_id, __hipze_block_idx)
HIPZE_AXES(workgroup_size, __hipze_block_dim)
HIPZE_AXES(grid_size, (unsigned)__ockl_get_global_size)
#undef HIPZE_AXES

HIPZE_DEVICE constexpr unsigned __builtin_amdgcn_wavefrontsize() { return 32; }
HIPZE_DEVICE unsigned __builtin_amdgcn_groupstaticsize() { return __hipze_static_shared_bytes(); }
HIPZE_DEVICE bool __builtin_amdgcn_is_shared(const void* pointer) { return __hipze_is_shared(pointer); }
HIPZE_DEVICE bool __builtin_amdgcn_is_private(const void* pointer) { return __hipze_is_private(pointer); }

// The functions of AMD's device library that code for the AMD platform calls directly.
#pragma once

#include <hip/detail/device/primitives.h>

extern "C" {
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
__device__ unsigned long __ockl_cyclectr_u64();
__device__ unsigned long __ockl_steadyctr_u64();
__device__ void __ockl_atomic_add_noret_f32(float* cell, float value);
HIPZE_PURE unsigned char __ockl_clz_u8(unsigned char);
HIPZE_PURE unsigned short __ockl_clz_u16(unsigned short);
HIPZE_PURE unsigned __ockl_clz_u32(unsigned);
HIPZE_PURE unsigned long __ockl_clz_u64(unsigned long);
HIPZE_PURE int __ockl_mul24_i32(int, int);
HIPZE_PURE unsigned __ockl_mul24_u32(unsigned, unsigned);
HIPZE_PURE int __ockl_mul_hi_i32(int, int);
HIPZE_PURE unsigned __ockl_mul_hi_u32(unsigned, unsigned);
HIPZE_PURE unsigned __ockl_sadd_u32(unsigned a, unsigned b, unsigned sum);
HIPZE_PURE int __ockl_sdot4(int a, int b, int sum, bool saturate);
HIPZE_PURE unsigned __ockl_udot4(unsigned a, unsigned b, unsigned sum, bool saturate);
HIPZE_PURE int __ockl_sdot8(int a, int b, int sum, bool saturate);
HIPZE_PURE unsigned __ockl_udot8(unsigned a, unsigned b, unsigned sum, bool saturate);
}

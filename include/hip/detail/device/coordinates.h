// Where a thread is: threadIdx, blockIdx, blockDim and gridDim.
#pragma once

#include <hip/detail/device/primitives.h>
#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>

#define HIPZE_COORDINATES(name, primitive)                                         \
  struct __hip_builtin_##name##_t {                                                \
    __declspec(property(get = __x)) unsigned x;                                    \
    __declspec(property(get = __y)) unsigned y;                                    \
    __declspec(property(get = __z)) unsigned z;                                    \
    static HIPZE_DEVICE unsigned __x() { return primitive(0); }                    \
    static HIPZE_DEVICE unsigned __y() { return primitive(1); }                    \
    static HIPZE_DEVICE unsigned __z() { return primitive(2); }                    \
    HIPZE_DEVICE operator dim3() const { return dim3(__x(), __y(), __z()); }       \
    HIPZE_DEVICE operator uint3() const { return uint3(__x(), __y(), __z()); }     \
  };                                                                               \
  static constexpr __hip_builtin_##name##_t name{};
HIPZE_COORDINATES(threadIdx, __hipze_thread_idx)
HIPZE_COORDINATES(blockIdx, __hipze_block_idx)
HIPZE_COORDINATES(blockDim, __hipze_block_dim)
HIPZE_COORDINATES(gridDim, __hipze_grid_dim)
#undef HIPZE_COORDINATES

#define HIPZE_COORDINATE_FUNCTIONS(name)                                     \
  HIPZE_DEVICE unsigned __hip_get_##name##_x() { return __hipze_##name(0); } \
  HIPZE_DEVICE unsigned __hip_get_##name##_y() { return __hipze_##name(1); } \
  HIPZE_DEVICE unsigned __hip_get_##name##_z() { return __hipze_##name(2); }
HIPZE_COORDINATE_FUNCTIONS(thread_idx)
HIPZE_COORDINATE_FUNCTIONS(block_idx)
HIPZE_COORDINATE_FUNCTIONS(block_dim)
HIPZE_COORDINATE_FUNCTIONS(grid_dim)
#undef HIPZE_COORDINATE_FUNCTIONS

static constexpr int warpSize = __HIPZE_WARP_SIZE__;

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

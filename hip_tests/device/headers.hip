// What libraries use of AMD's headers beyond the documented names.
#include <hip/amd_detail/host_defines.h>
#ifndef HIP_INCLUDE_HIP_AMD_DETAIL_HOST_DEFINES_H
#error "libraries would now undefine __host__ and __device__"
#endif
#include <hip/amd_detail/amd_warp_functions.h>
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#include <rocm-core/rocm_version.h>

#include "harness.h"

static_assert(ROCM_VERSION_MAJOR == 6 && ROCM_VERSION_MINOR == 3);
static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && alignof(char4) == 4 && make_int2(1, 2).y == 2);

CASE(vector_data) {
  const auto pick = [] BOTH(int id) {
    uint4 four = make_uint4(5, 6, 7, 8);
    short3 three = make_short3(10, 20, 30);
    four.data += four.data;
    three.data[1] = 40;
    return four.data[id % 4] + three.data[id % 3] + three.y + double1(0.5).data[0];
  };
  const double fours[] = {10, 12, 14, 16}, threes[] = {10, 40, 30};
  expect_each(on_device<double>(1, 12, pick), [&](int id) { return fours[id % 4] + threes[id % 3] + 40.5; });
  EXPECT(pick(1) == 92.5);
}

// A library adds longer vectors, and changes a step of theirs.
template <> struct HIP_vector_base<int, 8> {
  typedef int Native_vec_ __attribute__((ext_vector_type(8)));
  Native_vec_ data;
  HIP_vector_base() = default;
  __host__ __device__ explicit HIP_vector_base(int all) : data(all) {}
  template <class... All> __host__ __device__ HIP_vector_base(int first, int second, All... all) : data{first, second, all...} {}
};
template <> __host__ __device__ inline HIP_vector_type<int, 8>& HIP_vector_type<int, 8>::operator++() noexcept { return *this += 10; }
static_assert(sizeof(float4::Native_vec_) == 16 && __is_trivial(float4));

CASE(vectors_of_a_library) {
  const auto pick = [] BOTH(int id) {
    HIP_vector_type<int, 8> eight(0, 1, 2, 3, 4, 5, 6, 7.5);
    int2 two(id);
    ++eight, two--;
    return (eight * eight + 1).data[id] + two.y;
  };
  expect_each(on_device(1, 8, pick), [](int id) { return (id + 10) * (id + 10) + id; });
  EXPECT(pick(7) == 296);
}

struct Scale {
  BOTH operator float2() const { return float2(2, 3); }
  BOTH operator const int*() const { return cell; }
  const int* cell;
};

CASE(vector_operators) {
  const auto compute = [] BOTH(int id) {
    float3 a(1, 2, 3), b(id, 10, 20);
    a.data += b.data;
    b.data = a.data;
    float4::Native_vec_ native = float4(1, 2, 3, 4).data;
    float2 pair(1, 1);
    pair.operator+=(pair);
    pair += Scale();
    pair = ((Scale() * pair / Scale() * Scale()) += float2(100, 200));
    return b.x + b.z + native[3] + pair.x + pair.y;
  };
  expect_each(on_device<float>(1, 4, compute), [](int id) { return id + 1 + 23 + 4 + 108 + 215; });
  EXPECT(compute(0) == 351);
}

// AMD's headers lack these names or overloads, so a program may have its own. They are the ones that it calls.
double umin = 1, umax = 2;
template <class T> __device__ T __ldg(const T* cell) { return *cell + 1; }
__device__ unsigned short atomicCAS(unsigned short*, unsigned short, unsigned short) { return 10; }
__device__ __hip_bfloat16 __shfl_down(__hip_bfloat16, unsigned, int) { return 20; }
__device__ __hip_bfloat16 __ldcs(const __hip_bfloat16*) { return 40; }
__device__ __hip_bfloat162 __hisinf2(__hip_bfloat162) { return {80, 0}; }
__device__ __hip_bfloat162 __hltu2(__hip_bfloat162, __hip_bfloat162) { return {160, 0}; }
template <class T> __device__ T __shfl_down_sync(unsigned long long, T value, int delta, int width = warpSize) {
  return __shfl_down(value, delta, width);
}

CASE(a_programs_own_names) {
  expect_each(on_device(1, 2, [] __device__(int id) {
    unsigned short cell = 0;
    __hip_bfloat16 one = 1;
    const __hip_bfloat162 pair(one, one);
    const int small = __shfl_down(one, 1u, 32) + __ldcs(&one) + __hisinf2(pair).x;
    return __ldg(&id) + atomicCAS(&cell, 0, 1) + small + int(__hltu2(pair, pair).x) + __shfl_down_sync(~0u, id + 1000, 0);
  }), [](int id) { return 2 * id + 1311; });
  EXPECT(umin < umax);
}

namespace cg = cooperative_groups;
__device__ int kind(const cg::thread_group&) { return 1; }
__device__ int kind(const cg::tiled_group&) { return 2; }

CASE(lesser_known_names) {
  static_assert(sizeof(lane_mask) * 8 == warpSize && sizeof(hip_bfloat16_public) == 2);
  expect_each(on_device(1, 8, [] __device__(int id) {
    __shared__ int cells[8];
    *(__local int*)&cells[id] = __hip_get_thread_idx_x() + __hip_get_block_dim_x();
    __barrier(__CLK_LOCAL_MEM_FENCE);
    __hip_assert(id < 8);
    const cg::thread_block block = cg::this_thread_block();
    const cg::tiled_group half = cg::tiled_partition(block, 4);
    const int kinds = kind(block) + kind(cg::tiled_partition<4>(block)) + kind(cg::tiled_partition(half, 2));
    return cells[7 - id] + 100 * kinds + int(exp(__hip_bfloat16(2))) + __ldg(Scale{cells}) / 8;
  }), [](int id) { return 15 - id + 508; });
}

static_assert(sizeof(HIP_vector_type<__half, 2>) == 4);

enum { THREE = 3 };

CASE(small_floats_convert) {
  const auto convert = [] BOTH(int id) {
    const hip_bfloat16 old(id + 0.5f);
    __half half = static_cast<__half>(old), three = THREE;
    __hip_bfloat16 brain;
    brain = __hip_fp8_e4m3(1.f);
    brain = old;
    return float(half) + float(brain) + float(three) + float(static_cast<__half>(brain)) +
           float(static_cast<__hip_bfloat16>(half));
  };
  expect_each(on_device<float>(1, 8, convert), [](int id) { return 4 * (id + 0.5f) + 3; });
  EXPECT(float(__hip_fp8_e4m3(THREE)) == 3 && float(__hip_fp8_e5m2(hip_bfloat16(2))) == 2);
  EXPECT(float4(__hip_fp8x4_e4m3(__half2(0, 1), __half2(2, 3))) == float4(2, 3, 0, 1));
  EXPECT(float4(__hip_fp8x4_e5m2(__hip_bfloat162(0, 1), __hip_bfloat162(2, 3))) == float4(2, 3, 0, 1));
  // This one is a call of the compiler's library.
  EXPECT(float(__bf16(opaque(2.5f))) == 2.5f && convert(1) == 9);
}

struct Shape {
  unsigned threads;
};
template <class Element, int scale> constexpr Shape shape() { return {sizeof(Element) * scale}; }
template <class Element> __global__ __launch_bounds__(shape<Element, 16>().threads, 2) void bounded() {}

CASE(helpers_of_amds_headers) {
  expect_each(on_device(1, 64, [] __device__(int id) {
    const long halves = float(HIPRT_ONE_FP16) + float(HIPRT_MAX_NORMAL_FP16) + __ockl_clz_u8(3) + __ockl_clz_u16(0);
    return halves + __hip_readfirstlane(long(id) << 32) + __hip_ds_swizzle_N<0x041f>(id) + __hip_move_dpp_N<0x4e, 15, 15, true>(id);
  }), [](int id) { return 65505 + 6 + 16 + (long(id & 32) << 32) + (id ^ 1) + (id ^ 2); });
}

CASE(launch_bounds_from_an_expression) {
  hipFuncAttributes attributes;
  OK(hipFuncGetAttributes(&attributes, (const void*)bounded<int>));
  EXPECT(attributes.maxThreadsPerBlock == 64);
}

// What libraries use of AMD's headers beyond the documented names.
#include <hip/amd_detail/host_defines.h>
#ifndef HIP_INCLUDE_HIP_AMD_DETAIL_HOST_DEFINES_H
#error "libraries would now undefine __host__ and __device__"
#endif
#include <hip/amd_detail/amd_warp_functions.h>
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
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

CASE(min_and_max) {
  const auto got = on_device<unsigned long>(1, 6, [] __device__(int id) {
    const long large = opaque(1l << 40);
    const unsigned long results[] = {umin(-1, 7), umax(-1, 7), (unsigned long)llmin(large, -1),
                                     (unsigned long)llmax(-large, 3), ullmin(-1, large), ullmax(-1, 2)};
    return results[id];
  });
  EXPECT((got == std::vector<unsigned long>{7, ~0u, ~0ul, 3, 1ul << 40, ~0ul}));
}

// A program's own function is preferred, however its arguments convert.
namespace own {
constexpr int ullmin(int, int) { return -1; }
}  // namespace own
using own::ullmin;
static_assert(ullmin(1u, 2ull) == -1);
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

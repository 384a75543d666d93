// The host API and, under hipcc, the device language. docs/device-language.md describes the latter.
#pragma once
// AMD's include guard, which libraries test.
#define HIP_INCLUDE_HIP_HIP_RUNTIME_H

#include <hip/detail/hide_macros.h>

#include <hip/detail/device/prelude.h>
#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>
#include <hip/library_types.h>

// Programs count on these coming with HIP.
#ifndef __HIPCC_RTC__
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __cplusplus
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <thread>
#include <tuple>
#endif
#elif defined(NDEBUG)
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __assert_fail(#condition, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif

#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#ifndef HIP_SYMBOL
#define HIP_SYMBOL(variable) variable
#endif
#define HIP_DYNAMIC_SHARED(Type, name) extern __shared__ Type name[];
#define HIP_DYNAMIC_SHARED_ATTRIBUTE

#ifdef __HIP__
#include <hip/detail/device/atomics.h>
#include <hip/detail/device/convert.h>
#include <hip/detail/device/coordinates.h>
#include <hip/detail/device/integer.h>
#include <hip/detail/device/sync.h>
#include <hip/detail/device/textures.h>
#include <hip/detail/device/traits.h>
#include <hip/detail/device/warp.h>

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long long ullong;
typedef int hipLaunchParm;

#ifndef __local
#define __local __attribute__((address_space(3)))
#endif
#ifdef NDEBUG
#define __hip_assert(condition) ((void)0)
#else
#define __hip_assert(condition) ((condition) ? (void)0 : __builtin_trap())
#endif

// The other arguments are hints on occupancy, which the device's own compiler decides.
#define __launch_bounds__(...) __attribute__((annotate("hipze.launch_bounds", ::__hipze::most_threads(__VA_ARGS__))))
extern "C++" {
namespace __hipze {
HIPZE_INLINE constexpr long most_threads(long threads, long = 0, long = 0) { return threads; }
}  // namespace __hipze
}

#define hipLaunchKernelGGLInternal(kernel, grid, block, shared_bytes, stream, ...) \
  do {                                                                             \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__);            \
  } while (0)
#define hipLaunchKernelGGL(kernel, ...) hipLaunchKernelGGLInternal((kernel), __VA_ARGS__)
#else
#define __launch_bounds__(...)
// The headers of libstdc++ 16 have `[[__gnu__::__noinline__]]` from C++20 on.
#if !defined(__noinline__) && !(defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE >= 16 && __cplusplus >= 202002L)
#define __noinline__
#endif
#endif

// Source that hipRTC compiles has all of the device language without an #include, as on AMD.
#ifdef __HIPCC_RTC__
#ifndef HIPZE_RTC_FREESTANDING
#include <hip/hip_bf16.h>
#endif
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_math_constants.h>
#endif

#include <hip/detail/restore_macros.h>

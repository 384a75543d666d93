// The platform, and what device code may use.
#pragma once
// AMD's include guard, which libraries test.
#define HIP_INCLUDE_HIP_HIP_COMMON_H

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif

#if defined(__HIP__) && !defined(__HIPCC__)
#define __HIPCC__ 1
#endif

#define HIP_PUBLIC_API __attribute__((visibility("default")))

// Declarations between these two have C linkage and stay visible under -fvisibility=hidden.
#ifdef __cplusplus
#define HIPZE_BEGIN_API _Pragma("GCC visibility push(default)") extern "C" {
#define HIPZE_END_API } _Pragma("GCC visibility pop")
#else
#define HIPZE_BEGIN_API _Pragma("GCC visibility push(default)")
#define HIPZE_END_API _Pragma("GCC visibility pop")
#endif

// Features of device code. All are 0 while the host's code is compiled.
#ifdef __HIP_DEVICE_COMPILE__
#define HIPZE_ON_DEVICE 1
#else
#define HIPZE_ON_DEVICE 0
#endif
#define __HIP_ARCH_HAS_3DGRID__ HIPZE_ON_DEVICE
#define __HIP_ARCH_HAS_DOUBLES__ HIPZE_ON_DEVICE
#define __HIP_ARCH_HAS_DYNAMIC_PARALLEL__ 0
#define __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__ HIPZE_ON_DEVICE
#define __HIP_ARCH_HAS_GLOBAL_FLOAT_ATOMIC_EXCH__ HIPZE_ON_DEVICE
#define __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__ HIPZE_ON_DEVICE
#define __HIP_ARCH_HAS_GLOBAL_INT64_ATOMICS__ HIPZE_ON_DEVICE
#define __HIP_ARCH_HAS_SHARED_FLOAT_ATOMIC_EXCH__ HIPZE_ON_DEVICE
#define __HIP_ARCH_HAS_SHARED_INT32_ATOMICS__ HIPZE_ON_DEVICE
#define __HIP_ARCH_HAS_SHARED_INT64_ATOMICS__ HIPZE_ON_DEVICE
#define __HIP_ARCH_HAS_SURFACE_FUNCS__ 0
#define __HIP_ARCH_HAS_SYNC_THREAD_EXT__ HIPZE_ON_DEVICE
#define __HIP_ARCH_HAS_THREAD_FENCE_SYSTEM__ HIPZE_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_BALLOT__ HIPZE_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_FUNNEL_SHIFT__ HIPZE_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_SHUFFLE__ HIPZE_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_VOTE__ HIPZE_ON_DEVICE

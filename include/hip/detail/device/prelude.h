// What every HIP source sees without an #include. hipcc puts this in front of it, as AMD's compiler does.
#pragma once

#include <hip/detail/hide_macros.h>

#ifdef __HIP__
#if defined(__HIPCC_RTC__) && __HIPRTC_PTRDIFF_T_IS_LONG_LONG__
#undef __PTRDIFF_TYPE__
#define __PTRDIFF_TYPE__ long long
#endif

#ifdef HIPZE_RTC_FREESTANDING
#include <hip/detail/device/rtc_freestanding.h>
#elif !__has_include(<features.h>) || !defined(__HIPCC_RTC__) && !__has_include(<cstdint>)
#error "the headers of the system's C and C++ libraries are not found: install g++, and do not hide them with -nostdinc"
#elif defined(__HIPCC_RTC__)
#include <hip/detail/device/rtc_integers.h>
#endif
#include <hip/detail/device/ockl.h>
#include <hip/detail/host_defines.h>
#include <hip/hip_common.h>
#include <hip/hip_version.h>

// AMD's compiler had these up to ROCm 6.
#define __AMDGCN_WAVEFRONT_SIZE __HIPZE_WARP_SIZE__
#define __AMDGCN_WAVEFRONT_SIZE__ __HIPZE_WARP_SIZE__

// The C library on the device. These precede the standard headers so that `std::printf` and the like find them.
extern "C" {
#ifdef HIPZE_BUFFERED_PRINTF
__device__ __attribute__((format(printf, 1, 2))) int printf(const char* format, ...) __asm__("__hipze_buffered");
#else
__device__ __attribute__((format(printf, 1, 2))) int printf(const char* format, ...);
#endif
__device__ __attribute__((noreturn)) void abort();
__device__ __attribute__((noreturn)) void __assert_fail(const char* assertion, const char* file, unsigned line,
                                                        const char* function);
}
static __device__ __forceinline__ void* memcpy(void* to, const void* from, __SIZE_TYPE__ bytes) {
  return __builtin_memcpy(to, from, bytes);
}
static __device__ __forceinline__ void* memset(void* to, int byte, __SIZE_TYPE__ bytes) {
  return __builtin_memset(to, byte, bytes);
}

#ifdef HIPZE_STACK_BYTES
// Read by the compiler: the size of each thread's stack for recursive calls.
extern "C" __device__ __attribute__((weak)) const unsigned __hipze_stack_bytes = HIPZE_STACK_BYTES;
#endif

// Clang's own header declares HIP's maths on top of the `__ocml_*` functions, which our device library defines.
#ifndef OCML_BASIC_ROUNDED_OPERATIONS
#define OCML_BASIC_ROUNDED_OPERATIONS
#endif
#include <__clang_hip_runtime_wrapper.h>
#endif

#include <hip/detail/restore_macros.h>

// With `--hipstdpar`, this header overloads the standard library's parallel algorithms with rocThrust's.
#if defined(__HIP__) && defined(__HIPSTDPAR__)
#if __has_include(<hipstdpar_lib.hpp>)
#include <hipstdpar_lib.hpp>
#elif __has_include(<thrust/system/hip/hipstdpar/hipstdpar_lib.hpp>)
#include <thrust/system/hip/hipstdpar/hipstdpar_lib.hpp>
#else
#error "--hipstdpar needs rocThrust 6.1 or later: install librocthrust-dev, or give its folder with --hipstdpar-path"
#endif
#endif

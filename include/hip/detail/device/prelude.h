// What every HIP source sees without an #include. hipcc puts this in front of it, as AMD's compiler does.
#pragma once

#ifdef __HIP__
#ifdef __HIPCC_RTC__
#include <hip/detail/device/rtc_integers.h>
#endif
#include <hip/detail/device/amd_builtins.h>
#include <hip/detail/host_defines.h>
#include <hip/hip_common.h>
#include <hip/hip_version.h>

#define __AMDGCN_WAVEFRONT_SIZE 32
#define __AMDGCN_WAVEFRONT_SIZE__ 32

// rocPRIM's cache hints are AMD assembly, and these are its switches for plain accesses.
#ifndef ROCPRIM_THREAD_LOAD_USE_CACHE_MODIFIERS
#define ROCPRIM_THREAD_LOAD_USE_CACHE_MODIFIERS 0
#endif
#ifndef ROCPRIM_THREAD_STORE_USE_CACHE_MODIFIERS
#define ROCPRIM_THREAD_STORE_USE_CACHE_MODIFIERS 0
#endif

#if defined(__HIPCC_RTC__) && __HIPRTC_PTRDIFF_T_IS_LONG_LONG__
#undef __PTRDIFF_TYPE__
#define __PTRDIFF_TYPE__ long long
#endif

// The C library on the device. These precede the standard headers so that `std::printf` and the like find them.
extern "C" {
#ifdef HIPZE_BUFFERED_PRINTF
__device__ int printf(const char* format, ...) __asm__("__hipze_buffered");
#else
__device__ int printf(const char* format, ...);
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

// For this target, clang gives a kernel's type a calling convention of its own, so that a plain function pointer could
// not hold it. hipcc makes `cdecl` the convention of all other functions.
#ifdef __HIP_DEVICE_COMPILE__
#undef __global__
#ifdef HIPZE_MAX_THREADS
#define __global__ __attribute__((global, cdecl, annotate("hipze.default_bounds", HIPZE_MAX_THREADS)))
#else
#define __global__ __attribute__((global, cdecl))
#endif
#endif
#endif

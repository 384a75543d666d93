// Barriers, fences, clocks and plain memory helpers.
#pragma once

#include <hip/detail/device/ockl.h>
#include <hip/hip_vector_types.h>

HIPZE_DEVICE void __syncthreads() { __hipze_barrier(); }
// The flags say which memory to order. Here all of it always is.
#define __CLK_LOCAL_MEM_FENCE 1
typedef unsigned __cl_mem_fence_flags;
HIPZE_DEVICE void __work_group_barrier(__cl_mem_fence_flags) { __hipze_barrier(); }
HIPZE_DEVICE void __barrier(int) { __hipze_barrier(); }
HIPZE_DEVICE void __named_sync() { __hipze_barrier(); }
HIPZE_DEVICE int __syncthreads_count(int predicate) { return __ockl_wgred_add_i32(predicate != 0); }
HIPZE_DEVICE int __syncthreads_and(int predicate) { return __ockl_wgred_and_i32(predicate != 0); }
HIPZE_DEVICE int __syncthreads_or(int predicate) { return __ockl_wgred_or_i32(predicate != 0); }

HIPZE_DEVICE void __threadfence_block() { __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_WRKGRP); }
HIPZE_DEVICE void __threadfence() { __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE); }
HIPZE_DEVICE void __threadfence_system() { __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM); }

// These count cycles at `clockRate`, but for the last, which counts at `hipDeviceAttributeWallClockRate`.
HIPZE_DEVICE long long __clock64() { return (long long)__ockl_cyclectr_u64(); }
HIPZE_DEVICE long long __clock() { return __clock64(); }
HIPZE_DEVICE long long clock64() { return __clock64(); }
HIPZE_DEVICE long long clock() { return __clock64(); }
HIPZE_DEVICE long long wall_clock64() { return (long long)__hipze_clock(); }

HIPZE_DEVICE void* __get_dynamicgroupbaseptr() { return __hipze_dynamic_shared(); }
HIPZE_DEVICE void* __amdgcn_get_dynamicgroupbaseptr() { return __hipze_dynamic_shared(); }

// The empty pack makes a program's own template for `const Value*` a different one, and the preferred one.
template <class Value, class... None> HIPZE_DEVICE Value __ldg(const Value* pointer, None...) {
  static_assert(sizeof...(None) == 0, "__ldg takes one argument");
  return *pointer;
}
// For an object that converts to a pointer.
template <class Object, class = typename __hipze::EnableIf<__is_class(Object)>::type>
HIPZE_DEVICE auto __ldg(Object object) -> __remove_cvref(decltype(*+object)) {
  return __ldg(+object);
}

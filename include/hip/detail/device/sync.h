// Barriers, fences, clocks and plain memory helpers.
#pragma once

#include <hip/detail/device/ockl.h>

HIPZE_DEVICE void __syncthreads() { __hipze_barrier(); }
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

template <class Value> HIPZE_DEVICE Value __ldg(const Value* pointer) { return *pointer; }

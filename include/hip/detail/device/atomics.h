// Atomic functions. All are relaxed; they cover the device, or with `_system` the host and other devices too.
#pragma once

#include <hip/detail/device/ockl.h>

#define HIPZE_ATOMIC_IN(scope, name, builtin, Value) \
  HIPZE_DEVICE Value name(Value* cell, Value value) { return builtin(cell, value, __ATOMIC_RELAXED, scope); }
#define HIPZE_ATOMIC(name, builtin, Value)                        \
  HIPZE_ATOMIC_IN(__HIP_MEMORY_SCOPE_AGENT, name, builtin, Value) \
  HIPZE_ATOMIC_IN(__HIP_MEMORY_SCOPE_SYSTEM, name##_system, builtin, Value)

#define HIPZE_ATOMIC_CAS_IN(scope, name, Value)                                                           \
  HIPZE_DEVICE Value name(Value* cell, Value expected, Value value) {                                     \
    __hip_atomic_compare_exchange_strong(cell, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope); \
    return expected;                                                                                      \
  }
#define HIPZE_ATOMIC_CAS(Value)                                   \
  HIPZE_ATOMIC_CAS_IN(__HIP_MEMORY_SCOPE_AGENT, atomicCAS, Value) \
  HIPZE_ATOMIC_CAS_IN(__HIP_MEMORY_SCOPE_SYSTEM, atomicCAS_system, Value)

#define HIPZE_NUMBER_ATOMICS(Value)                      \
  HIPZE_ATOMIC(atomicAdd, __hip_atomic_fetch_add, Value) \
  HIPZE_ATOMIC(atomicSub, __hip_atomic_fetch_sub, Value) \
  HIPZE_ATOMIC(atomicMin, __hip_atomic_fetch_min, Value) \
  HIPZE_ATOMIC(atomicMax, __hip_atomic_fetch_max, Value) \
  HIPZE_ATOMIC(atomicExch, __hip_atomic_exchange, Value) \
  HIPZE_ATOMIC_CAS(Value)

#define HIPZE_INTEGER_ATOMICS(Value)                     \
  HIPZE_NUMBER_ATOMICS(Value)                            \
  HIPZE_ATOMIC(atomicAnd, __hip_atomic_fetch_and, Value) \
  HIPZE_ATOMIC(atomicOr, __hip_atomic_fetch_or, Value)   \
  HIPZE_ATOMIC(atomicXor, __hip_atomic_fetch_xor, Value)

// AMD's "unsafe" forms may fail on some memory. Here they are the safe ones.
#define HIPZE_FLOAT_ATOMICS(Value)                                                          \
  HIPZE_NUMBER_ATOMICS(Value)                                                               \
  HIPZE_ATOMIC_IN(__HIP_MEMORY_SCOPE_AGENT, safeAtomicAdd, __hip_atomic_fetch_add, Value)   \
  HIPZE_ATOMIC_IN(__HIP_MEMORY_SCOPE_AGENT, safeAtomicMin, __hip_atomic_fetch_min, Value)   \
  HIPZE_ATOMIC_IN(__HIP_MEMORY_SCOPE_AGENT, safeAtomicMax, __hip_atomic_fetch_max, Value)   \
  HIPZE_ATOMIC_IN(__HIP_MEMORY_SCOPE_AGENT, unsafeAtomicAdd, __hip_atomic_fetch_add, Value) \
  HIPZE_ATOMIC_IN(__HIP_MEMORY_SCOPE_AGENT, unsafeAtomicMin, __hip_atomic_fetch_min, Value) \
  HIPZE_ATOMIC_IN(__HIP_MEMORY_SCOPE_AGENT, unsafeAtomicMax, __hip_atomic_fetch_max, Value)

HIPZE_INTEGER_ATOMICS(int)
HIPZE_INTEGER_ATOMICS(unsigned)
HIPZE_INTEGER_ATOMICS(unsigned long)
HIPZE_INTEGER_ATOMICS(unsigned long long)
HIPZE_FLOAT_ATOMICS(float)
HIPZE_FLOAT_ATOMICS(double)
HIPZE_ATOMIC(atomicMin, __hip_atomic_fetch_min, long long)
HIPZE_ATOMIC(atomicMax, __hip_atomic_fetch_max, long long)
// AMD lacks these. They are templates so that a program's own are preferred.
template <class = void> HIPZE_ATOMIC_CAS_IN(__HIP_MEMORY_SCOPE_AGENT, atomicCAS, unsigned short)
template <class = void> HIPZE_ATOMIC_CAS_IN(__HIP_MEMORY_SCOPE_SYSTEM, atomicCAS_system, unsigned short)

HIPZE_DEVICE void atomicAddNoRet(float* cell, float value) { atomicAdd(cell, value); }
HIPZE_DEVICE unsigned atomicInc(unsigned* cell, unsigned limit) {
  return __builtin_amdgcn_atomic_inc32(cell, limit, __ATOMIC_RELAXED, "agent");
}
HIPZE_DEVICE unsigned atomicDec(unsigned* cell, unsigned limit) {
  return __builtin_amdgcn_atomic_dec32(cell, limit, __ATOMIC_RELAXED, "agent");
}

#undef HIPZE_FLOAT_ATOMICS
#undef HIPZE_INTEGER_ATOMICS
#undef HIPZE_NUMBER_ATOMICS
#undef HIPZE_ATOMIC_CAS
#undef HIPZE_ATOMIC_CAS_IN
#undef HIPZE_ATOMIC
#undef HIPZE_ATOMIC_IN

// The forms of `min` and `max` that name their type. Clang's header has the overloads.
#pragma once

#include <hip/hip_vector_types.h>

// These are templates, so that a program's own functions are preferred to them.
#define HIPZE_MIN_MAX(prefix, Type)                                                               \
  template <class = void> HIPZE_INLINE Type prefix##min(Type a, Type b) { return a < b ? a : b; } \
  template <class = void> HIPZE_INLINE Type prefix##max(Type a, Type b) { return a > b ? a : b; }
extern "C++" {
HIPZE_MIN_MAX(u, unsigned)
HIPZE_MIN_MAX(ll, long long)
HIPZE_MIN_MAX(ull, unsigned long long)
}
#undef HIPZE_MIN_MAX

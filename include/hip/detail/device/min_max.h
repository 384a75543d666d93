// The forms of `min` and `max` that name their type. Clang's header has the overloads.
#pragma once

#include <hip/hip_vector_types.h>

extern "C++" {
namespace __hipze {
// A conversion to this is worse than any between numbers, so a program's own function of the same name is preferred.
template <class Type> struct LastResort {
  Type value;
  template <class From, class = IfConverts<From, Type>> HIPZE_INLINE constexpr LastResort(From from) : value(Type(from)) {}
};
}  // namespace __hipze

// The brackets keep a program's macro of the same name out.
#define HIPZE_EXTREME(name, Type, op)                                                             \
  HIPZE_INLINE constexpr Type(name)(__hipze::LastResort<Type> a, __hipze::LastResort<Type> b) { \
    return a.value op b.value ? a.value : b.value;                                                \
  }
HIPZE_EXTREME(umin, unsigned, <)
HIPZE_EXTREME(umax, unsigned, >)
HIPZE_EXTREME(llmin, long long, <)
HIPZE_EXTREME(llmax, long long, >)
HIPZE_EXTREME(ullmin, unsigned long long, <)
HIPZE_EXTREME(ullmax, unsigned long long, >)
#undef HIPZE_EXTREME
}

// The integer types of hipRTC. As in AMD's, those of 64 bits are `long long`, so a source may declare them so again.
#pragma once

// These keep the C library from declaring them as `long`.
#define _BITS_STDINT_INTN_H 1
#define _BITS_STDINT_UINTN_H 1

#define HIPZE_INTEGERS(bits, Type)  \
  typedef signed Type int##bits##_t; \
  typedef unsigned Type uint##bits##_t; \
  namespace std { using ::int##bits##_t; using ::uint##bits##_t; }
HIPZE_INTEGERS(8, char)
HIPZE_INTEGERS(16, short)
HIPZE_INTEGERS(32, int)
HIPZE_INTEGERS(64, long long)
#undef HIPZE_INTEGERS

#include <stdint.h>
#undef INT64_C
#undef UINT64_C
#undef __INT64_C
#undef __UINT64_C
#define INT64_C(digits) digits##LL
#define UINT64_C(digits) digits##ULL
#define __INT64_C(digits) digits##LL
#define __UINT64_C(digits) digits##ULL

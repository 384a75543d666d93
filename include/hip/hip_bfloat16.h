// hip_bfloat16, the older of HIP's two bfloat16 types, which AMD's maths libraries use.
#pragma once
// AMD's include guard, which libraries test.
#define _HIP_BFLOAT16_H_

#include <hip/detail/hide_macros.h>

#include <hip/hip_common.h>

typedef struct {
  unsigned short data;
} hip_bfloat16_public;

#ifndef __cplusplus
typedef struct hip_bfloat16 {
  unsigned short data;
} hip_bfloat16;
#else
#include <hip/detail/small_float.h>
#ifndef __HIPCC_RTC__
#include <ostream>
#endif

extern "C++" {
struct hip_bfloat16 {
  unsigned short data;

  enum truncate_t { truncate };

  hip_bfloat16() = default;
  HIPZE_INLINE explicit hip_bfloat16(float x) : data(__hipze::nearest_bfloat(x)) {}
  HIPZE_INLINE explicit hip_bfloat16(float x, truncate_t)
      : data(x != x ? __hipze::nearest_bfloat(x) : (unsigned short)(__hipze::bits_of(x) >> 16)) {}
  HIPZE_INLINE operator float() const { return __hipze::float_of(unsigned(data) << 16); }
  HIPZE_INLINE hip_bfloat16& operator=(const float& x) { return *this = hip_bfloat16(x); }

  static HIPZE_INLINE hip_bfloat16 round_to_bfloat16(float x) { return hip_bfloat16(x); }
  static HIPZE_INLINE hip_bfloat16 round_to_bfloat16(float x, truncate_t) { return hip_bfloat16(x, truncate); }
};

#define HIPZE_BFLOAT_OPERATOR(op)                                                                                   \
  HIPZE_INLINE hip_bfloat16 operator op(hip_bfloat16 a, hip_bfloat16 b) { return hip_bfloat16(float(a) op float(b)); } \
  HIPZE_INLINE hip_bfloat16& operator op##=(hip_bfloat16& a, hip_bfloat16 b) { return a = a op b; }
HIPZE_BFLOAT_OPERATOR(+) HIPZE_BFLOAT_OPERATOR(-) HIPZE_BFLOAT_OPERATOR(*) HIPZE_BFLOAT_OPERATOR(/)
#undef HIPZE_BFLOAT_OPERATOR

#define HIPZE_BFLOAT_RELATION(op) \
  HIPZE_INLINE bool operator op(hip_bfloat16 a, hip_bfloat16 b) { return float(a) op float(b); }
HIPZE_BFLOAT_RELATION(==) HIPZE_BFLOAT_RELATION(!=) HIPZE_BFLOAT_RELATION(<)
HIPZE_BFLOAT_RELATION(<=) HIPZE_BFLOAT_RELATION(>) HIPZE_BFLOAT_RELATION(>=)
#undef HIPZE_BFLOAT_RELATION

HIPZE_INLINE hip_bfloat16 operator+(hip_bfloat16 a) { return a; }
HIPZE_INLINE hip_bfloat16 operator-(hip_bfloat16 a) { return a.data ^= 0x8000, a; }
HIPZE_INLINE hip_bfloat16& operator++(hip_bfloat16& a) { return a += hip_bfloat16(1); }
HIPZE_INLINE hip_bfloat16& operator--(hip_bfloat16& a) { return a -= hip_bfloat16(1); }
HIPZE_INLINE hip_bfloat16 operator++(hip_bfloat16& a, int) {
  const hip_bfloat16 before = a;
  return ++a, before;
}
HIPZE_INLINE hip_bfloat16 operator--(hip_bfloat16& a, int) {
  const hip_bfloat16 before = a;
  return --a, before;
}

#ifndef __HIPCC_RTC__
inline std::ostream& operator<<(std::ostream& stream, const hip_bfloat16& x) { return stream << float(x); }
#endif

namespace std {
HIPZE_INLINE constexpr bool isinf(hip_bfloat16 x) { return (x.data & 0x7fff) == 0x7f80; }
HIPZE_INLINE constexpr bool isnan(hip_bfloat16 x) { return (x.data & 0x7fff) > 0x7f80; }
HIPZE_INLINE constexpr bool iszero(hip_bfloat16 x) { return (x.data & 0x7fff) == 0; }
}  // namespace std
}
#endif

#include <hip/detail/restore_macros.h>

// What AMD's hipRTC declares in place of the system's headers. A source that fails with those headers is compiled with this.
#pragma once

#include <hip/detail/device/traits.h>

typedef __SIZE_TYPE__ size_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
#ifndef NULL
#define NULL __null
#endif

namespace __hipze {
namespace rtc_traits {
using __hip_internal::bool_constant;
using __hip_internal::enable_if;
using __hip_internal::false_type;
using __hip_internal::integral_constant;
using __hip_internal::is_arithmetic;
using __hip_internal::is_convertible;
using __hip_internal::is_floating_point;
using __hip_internal::is_integral;
using __hip_internal::is_same;
using __hip_internal::is_scalar;
using __hip_internal::is_signed;
using __hip_internal::true_type;
}  // namespace rtc_traits
}  // namespace __hipze

namespace std {
using ::int32_t;
using ::int64_t;
using ::size_t;
using ::uint32_t;
using ::uint64_t;
// Unlike declarations, a directive lets the source or <type_traits> define the same names.
using namespace __hipze::rtc_traits;
}  // namespace std

#if !__HIP_NO_STD_DEFS__
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;
namespace std {
using ::clock_t;
using ::ptrdiff_t;
}  // namespace std
#endif

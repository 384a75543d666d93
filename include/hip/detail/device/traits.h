// The type traits and integer names that AMD offers to code that must do without the standard library, as in hipRTC.
#pragma once

#include <hip/detail/hide_macros.h>

#include <hip/hip_vector_types.h>

namespace __hip_internal {

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;

template <class Type, Type constant> struct integral_constant {
  typedef Type value_type;
  typedef integral_constant type;
  static constexpr Type value = constant;
  constexpr operator Type() const { return constant; }
  constexpr Type operator()() const { return constant; }
};
template <bool truth> using bool_constant = integral_constant<bool, truth>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <bool condition, class Type = void> struct enable_if : __hipze::EnableIf<condition, Type> {};
template <bool condition, class Then, class Else> struct conditional : enable_if<true, Else> {};
template <class Then, class Else> struct conditional<true, Then, Else> : enable_if<true, Then> {};

template <class A, class B> struct is_same : bool_constant<__is_same(A, B)> {};
template <class Type> struct is_integral : bool_constant<__is_integral(Type)> {};
template <class Type> struct is_floating_point : bool_constant<__is_floating_point(Type)> {};
template <class Type> struct is_arithmetic : bool_constant<__is_arithmetic(Type)> {};
template <class Type> struct is_signed : bool_constant<__is_signed(Type)> {};
template <class Type> struct is_scalar : bool_constant<__is_scalar(Type)> {};
template <class From, class To> struct is_convertible : bool_constant<__is_convertible(From, To)> {};
template <class Type> struct is_trivial : bool_constant<__is_trivial(Type)> {};
template <class Type> struct is_standard_layout : bool_constant<__is_standard_layout(Type)> {};

}  // namespace __hip_internal

typedef __hip_internal::int8_t __hip_int8_t;
typedef __hip_internal::uint8_t __hip_uint8_t;
typedef __hip_internal::int16_t __hip_int16_t;
typedef __hip_internal::uint16_t __hip_uint16_t;
typedef __hip_internal::int32_t __hip_int32_t;
typedef __hip_internal::uint32_t __hip_uint32_t;
typedef __hip_internal::int64_t __hip_int64_t;
typedef __hip_internal::uint64_t __hip_uint64_t;

#include <hip/detail/restore_macros.h>

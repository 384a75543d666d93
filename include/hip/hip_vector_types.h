// The vector types, from char1 to double4. In C++ they have element-wise operators.
#pragma once
// AMD's include guard, which libraries test.
#define HIP_INCLUDE_HIP_HIP_VECTOR_TYPES_H

#include <hip/detail/hide_macros.h>

#include <hip/detail/host_defines.h>

#ifdef __cplusplus
extern "C++" {
#define HIPZE_INLINE __host__ __device__ inline __attribute__((always_inline))

namespace __hipze {
template <bool condition, class Type = void> struct EnableIf {};
template <class Type> struct EnableIf<true, Type> {
  typedef Type type;
};
template <class Type> Type&& any_value();
template <class Type> __host__ __device__ void accept(Type);
// Names a type only if `From` converts to `To` implicitly.
template <class From, class To> using IfConverts = decltype(__hipze::accept<To>(__hipze::any_value<From>()));

// The type of a vector's member `data`.
template <class Element, unsigned rank, class = void> struct Native {
  typedef Element type[rank];
};
#ifdef __clang__
template <class Element, unsigned rank>
struct Native<Element, rank, typename EnableIf<__is_arithmetic(Element) && !__is_same(Element, bool)>::type> {
  typedef Element type __attribute__((ext_vector_type(rank)));
};
#endif

template <class Type> using NotDeduced = typename EnableIf<true, Type>::type;

#define HIPZE_ASSIGNMENTS(EACH) \
  EACH(+, +=) EACH(-, -=) EACH(*, *=) EACH(/, /=) EACH(%, %=) EACH(&, &=) EACH(|, |=) EACH(^, ^=) EACH(<<, <<=) EACH(>>, >>=)

// The member `data` for three elements, whose native vector would have the size of four.
template <class Element> struct Triple {
  Element d[3];

  HIPZE_INLINE Element& operator[](__SIZE_TYPE__ i) { return d[i]; }
  HIPZE_INLINE const Element& operator[](__SIZE_TYPE__ i) const { return d[i]; }
  HIPZE_INLINE Triple operator-() const { return {{Element(-d[0]), Element(-d[1]), Element(-d[2])}}; }
  HIPZE_INLINE Triple operator~() const { return {{Element(~d[0]), Element(~d[1]), Element(~d[2])}}; }
#define HIPZE_TRIPLE_ASSIGNMENT(op, assign)                        \
  HIPZE_INLINE Triple& operator assign(const Triple& b) {          \
    for (unsigned i = 0; i < 3; i++) d[i] = Element(d[i] op b[i]); \
    return *this;                                                  \
  }
  HIPZE_ASSIGNMENTS(HIPZE_TRIPLE_ASSIGNMENT)
#undef HIPZE_TRIPLE_ASSIGNMENT
};
}  // namespace __hipze

// The elements of a vector. A library may specialise it for other types and ranks, with `data`, `Native_vec_` and
// constructors from one element and from all.
template <class Element, unsigned rank> struct HIP_vector_base;

// Each also has its elements as `data`: with clang and two or four of them as a native vector, and else like an array.
// The packed struct keeps clang from taking the whole type for a vector, whose elements LLVM would load all at once.
#ifdef __clang__
#define HIPZE_NATIVE_DATA(rank) struct __attribute__((packed)) { typename __hipze::Native<Element, rank>::type data; };
#else
#define HIPZE_NATIVE_DATA(rank) Element data[rank];
#endif

template <class Element> struct HIP_vector_base<Element, 1> {
  union {
    Element x;
    Element data[1];
  };
  typedef typename __hipze::Native<Element, 1>::type Native_vec_;
  HIP_vector_base() = default;
  HIPZE_INLINE constexpr HIP_vector_base(Element a) : x(a) {}
};

template <class Element> struct alignas(2 * sizeof(Element)) HIP_vector_base<Element, 2> {
  __extension__ union {
    struct { Element x, y; };
    HIPZE_NATIVE_DATA(2)
  };
  typedef typename __hipze::Native<Element, 2>::type Native_vec_;
  HIP_vector_base() = default;
  HIPZE_INLINE explicit constexpr HIP_vector_base(Element all) : x(all), y(all) {}
  HIPZE_INLINE constexpr HIP_vector_base(Element a, Element b) : x(a), y(b) {}
};

template <class Element> struct HIP_vector_base<Element, 3> {
  __extension__ union {
    struct { Element x, y, z; };
    __hipze::Triple<Element> data;
  };
  typedef __hipze::Triple<Element> Native_vec_;
  HIP_vector_base() = default;
  HIPZE_INLINE explicit constexpr HIP_vector_base(Element all) : x(all), y(all), z(all) {}
  HIPZE_INLINE constexpr HIP_vector_base(Element a, Element b, Element c) : x(a), y(b), z(c) {}
};

template <class Element> struct alignas(4 * sizeof(Element)) HIP_vector_base<Element, 4> {
  __extension__ union {
    struct { Element x, y, z, w; };
    HIPZE_NATIVE_DATA(4)
  };
  typedef typename __hipze::Native<Element, 4>::type Native_vec_;
  HIP_vector_base() = default;
  HIPZE_INLINE explicit constexpr HIP_vector_base(Element all) : x(all), y(all), z(all), w(all) {}
  HIPZE_INLINE constexpr HIP_vector_base(Element a, Element b, Element c, Element d) : x(a), y(b), z(c), w(d) {}
};
#undef HIPZE_NATIVE_DATA

// These are templates, so those that a program defines for one type are preferred to them.
#define HIPZE_VECTOR_ASSIGNMENT(op, assign)                                                                \
  template <class = void> HIPZE_INLINE HIP_vector_type& operator assign(const HIP_vector_type& b) {        \
    for (unsigned i = 0; i < rank; i++) (*this)[i] = Element((*this)[i] op b[i]);                          \
    return *this;                                                                                          \
  }                                                                                                        \
  template <class Scalar, class = __hipze::IfConverts<Scalar, Element>>                                    \
  HIPZE_INLINE HIP_vector_type& operator assign(Scalar b) {                                                \
    for (unsigned i = 0; i < rank; i++) (*this)[i] = Element((*this)[i] op Element(b));                    \
    return *this;                                                                                          \
  }

// The steps are members because libraries specialise them, and do so for the device alone in hipRTC.
#ifdef __HIPCC_RTC__
#define HIPZE_STEP __device__
#else
#define HIPZE_STEP __host__ __device__
#endif

// The name is AMD's because it is part of the mangled names of kernels.
template <class Element, unsigned rank> struct HIP_vector_type : HIP_vector_base<Element, rank> {
  typedef Element value_type;
  HIP_vector_type() = default;
  template <class A, typename __hipze::EnableIf<sizeof(A) != 0 && rank == 1, __hipze::IfConverts<A, Element>>::type* = nullptr>
  HIPZE_INLINE constexpr HIP_vector_type(A a) : HIP_vector_base<Element, rank>(Element(a)) {}
  template <class A, typename __hipze::EnableIf<sizeof(A) != 0 && rank != 1, __hipze::IfConverts<A, Element>>::type* = nullptr>
  HIPZE_INLINE explicit constexpr HIP_vector_type(A all) : HIP_vector_base<Element, rank>(Element(all)) {}
  template <class A, class B, class... Other, class = typename __hipze::EnableIf<2 + sizeof...(Other) == rank>::type>
  HIPZE_INLINE constexpr HIP_vector_type(A a, B b, Other... other)
      : HIP_vector_base<Element, rank>(Element(a), Element(b), Element(other)...) {}

  HIPZE_INLINE Element& operator[](__SIZE_TYPE__ i) { return reinterpret_cast<Element*>(this)[i]; }
  HIPZE_INLINE const Element& operator[](__SIZE_TYPE__ i) const { return reinterpret_cast<const Element*>(this)[i]; }

  HIPZE_ASSIGNMENTS(HIPZE_VECTOR_ASSIGNMENT)
  HIPZE_STEP HIP_vector_type& operator++() noexcept { return *this += Element(1); }
  HIPZE_STEP HIP_vector_type& operator--() noexcept { return *this -= Element(1); }
  HIPZE_STEP HIP_vector_type operator++(int) noexcept {
    const HIP_vector_type before = *this;
    ++*this;
    return before;
  }
  HIPZE_STEP HIP_vector_type operator--(int) noexcept {
    const HIP_vector_type before = *this;
    --*this;
    return before;
  }
};
#undef HIPZE_STEP
#undef HIPZE_VECTOR_ASSIGNMENT

// The other operators are templates too.
#define HIPZE_VECTOR HIP_vector_type<Element, rank>
#define HIPZE_FOR_VECTOR template <class Element, unsigned rank> HIPZE_INLINE
#define HIPZE_FOR_SCALAR \
  template <class Element, unsigned rank, class Scalar, class = __hipze::IfConverts<Scalar, Element>> HIPZE_INLINE

#define HIPZE_VECTOR_OPERATOR(op, assign)                                                                            \
  template <class Element>                                                                                           \
  HIPZE_INLINE constexpr HIP_vector_type<Element, 1> operator op(const HIP_vector_type<Element, 1>& a,               \
                                                                 const HIP_vector_type<Element, 1>& b) {             \
    return {a.x op b.x};                                                                                             \
  }                                                                                                                  \
  template <class Element>                                                                                           \
  HIPZE_INLINE constexpr HIP_vector_type<Element, 2> operator op(const HIP_vector_type<Element, 2>& a,               \
                                                                 const HIP_vector_type<Element, 2>& b) {             \
    return {a.x op b.x, a.y op b.y};                                                                                 \
  }                                                                                                                  \
  template <class Element>                                                                                           \
  HIPZE_INLINE constexpr HIP_vector_type<Element, 3> operator op(const HIP_vector_type<Element, 3>& a,               \
                                                                 const HIP_vector_type<Element, 3>& b) {             \
    return {a.x op b.x, a.y op b.y, a.z op b.z};                                                                     \
  }                                                                                                                  \
  template <class Element>                                                                                           \
  HIPZE_INLINE constexpr HIP_vector_type<Element, 4> operator op(const HIP_vector_type<Element, 4>& a,               \
                                                                 const HIP_vector_type<Element, 4>& b) {             \
    return {a.x op b.x, a.y op b.y, a.z op b.z, a.w op b.w};                                                         \
  }                                                                                                                  \
  HIPZE_FOR_VECTOR HIPZE_VECTOR operator op(const HIPZE_VECTOR& a, const HIPZE_VECTOR& b) {                          \
    HIPZE_VECTOR result;                                                                                             \
    for (unsigned i = 0; i < rank; i++) result[i] = Element(a[i] op b[i]);                                           \
    return result;                                                                                                   \
  }                                                                                                                  \
  HIPZE_FOR_SCALAR constexpr HIPZE_VECTOR operator op(const HIPZE_VECTOR& a, Scalar b) { return a op HIPZE_VECTOR(b); } \
  HIPZE_FOR_SCALAR constexpr HIPZE_VECTOR operator op(Scalar a, const HIPZE_VECTOR& b) { return HIPZE_VECTOR(a) op b; }
HIPZE_ASSIGNMENTS(HIPZE_VECTOR_OPERATOR)
#undef HIPZE_VECTOR_OPERATOR
#undef HIPZE_ASSIGNMENTS

// As on AMD, one operand of these two may be anything that converts to the vector.
#define HIPZE_CONVERTING_OPERATOR(op)                                                                            \
  HIPZE_FOR_VECTOR HIPZE_VECTOR operator op(const HIPZE_VECTOR& a, const __hipze::NotDeduced<HIPZE_VECTOR>& b) { \
    return HIPZE_VECTOR(a).operator op##=(b);                                                                    \
  }                                                                                                              \
  HIPZE_FOR_VECTOR HIPZE_VECTOR operator op(const __hipze::NotDeduced<HIPZE_VECTOR>& a, const HIPZE_VECTOR& b) { \
    return HIPZE_VECTOR(a).operator op##=(b);                                                                    \
  }
HIPZE_CONVERTING_OPERATOR(*)
HIPZE_CONVERTING_OPERATOR(/)
#undef HIPZE_CONVERTING_OPERATOR

HIPZE_FOR_VECTOR constexpr HIPZE_VECTOR operator-(const HIPZE_VECTOR& a) { return a * Element(-1); }
HIPZE_FOR_VECTOR constexpr HIPZE_VECTOR operator~(const HIPZE_VECTOR& a) { return a ^ Element(-1); }

HIPZE_FOR_VECTOR bool operator==(const HIPZE_VECTOR& a, const HIPZE_VECTOR& b) {
  for (unsigned i = 0; i < rank; i++)
    if (a[i] != b[i]) return false;
  return true;
}
HIPZE_FOR_SCALAR bool operator==(const HIPZE_VECTOR& a, Scalar b) { return a == HIPZE_VECTOR(b); }
HIPZE_FOR_SCALAR bool operator==(Scalar a, const HIPZE_VECTOR& b) { return HIPZE_VECTOR(a) == b; }
HIPZE_FOR_VECTOR bool operator!=(const HIPZE_VECTOR& a, const HIPZE_VECTOR& b) { return !(a == b); }
HIPZE_FOR_SCALAR bool operator!=(const HIPZE_VECTOR& a, Scalar b) { return !(a == b); }
HIPZE_FOR_SCALAR bool operator!=(Scalar a, const HIPZE_VECTOR& b) { return !(a == b); }
#undef HIPZE_FOR_SCALAR
#undef HIPZE_FOR_VECTOR
#undef HIPZE_VECTOR

#define HIPZE_VECTOR_TYPES(name, Element)                                                                 \
  typedef HIP_vector_type<Element, 1> name##1;                                                            \
  typedef HIP_vector_type<Element, 2> name##2;                                                            \
  typedef HIP_vector_type<Element, 3> name##3;                                                            \
  typedef HIP_vector_type<Element, 4> name##4;                                                            \
  HIPZE_INLINE constexpr name##1 make_##name##1(Element x) { return {x}; }                                \
  HIPZE_INLINE constexpr name##2 make_##name##2(Element x, Element y) { return {x, y}; }                  \
  HIPZE_INLINE constexpr name##3 make_##name##3(Element x, Element y, Element z) { return {x, y, z}; }    \
  HIPZE_INLINE constexpr name##4 make_##name##4(Element x, Element y, Element z, Element w) { return {x, y, z, w}; }
#else
#define HIPZE_VECTOR_TYPES(name, Element)                                                           \
  typedef struct { Element x; } name##1;                                                            \
  typedef struct __attribute__((aligned(2 * sizeof(Element)))) { Element x, y; } name##2;           \
  typedef struct { Element x, y, z; } name##3;                                                      \
  typedef struct __attribute__((aligned(4 * sizeof(Element)))) { Element x, y, z, w; } name##4;     \
  static inline name##1 make_##name##1(Element x) { return (name##1){x}; }                          \
  static inline name##2 make_##name##2(Element x, Element y) { return (name##2){x, y}; }            \
  static inline name##3 make_##name##3(Element x, Element y, Element z) { return (name##3){x, y, z}; } \
  static inline name##4 make_##name##4(Element x, Element y, Element z, Element w) { return (name##4){x, y, z, w}; }
#endif

HIPZE_VECTOR_TYPES(char, char)
HIPZE_VECTOR_TYPES(uchar, unsigned char)
HIPZE_VECTOR_TYPES(short, short)
HIPZE_VECTOR_TYPES(ushort, unsigned short)
HIPZE_VECTOR_TYPES(int, int)
HIPZE_VECTOR_TYPES(uint, unsigned)
HIPZE_VECTOR_TYPES(long, long)
HIPZE_VECTOR_TYPES(ulong, unsigned long)
HIPZE_VECTOR_TYPES(longlong, long long)
HIPZE_VECTOR_TYPES(ulonglong, unsigned long long)
HIPZE_VECTOR_TYPES(float, float)
HIPZE_VECTOR_TYPES(double, double)
#undef HIPZE_VECTOR_TYPES

#ifdef __cplusplus
}  // extern "C++"
#endif

#include <hip/detail/restore_macros.h>

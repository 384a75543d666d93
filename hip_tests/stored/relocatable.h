// What relocatable.hip and its user call in each other, with each way in which a class may be passed.
#pragma once

struct Empty {};
struct Bytes { char values[3]; };
struct Pair { int first, second; };
struct Pointer { const float* value; };
struct Mixed { char tag; double value; float more[3]; };
struct Large { int values[40]; };

struct Shape {
  __device__ virtual Pair flipped(Pair p, Mixed m) const { return {p.second, p.first + m.tag}; }
};

// Both sides instantiate this, and the link keeps one.
template <class T> __device__ __attribute__((noinline)) T same(T value) { return value; }

#define DECLARE(name) \
  __device__ Mixed name##_mix(Empty, Bytes, Pair, Pointer, Mixed, Large, short); \
  __device__ Bytes name##_bytes(Bytes); \
  __device__ Large name##_large(Pair); \
  __device__ int name##_call(Bytes (*)(Bytes), const Shape&);
DECLARE(stored)
DECLARE(current)

#define DEFINE(name)                                                                                    \
  __device__ Mixed name##_mix(Empty, Bytes b, Pair p, Pointer f, Mixed m, Large l, short s) {           \
    m = same(m), m.tag += b.values[2], m.value += p.second * *f.value, m.more[2] += l.values[39] + s;   \
    return m;                                                                                           \
  }                                                                                                     \
  __device__ Bytes name##_bytes(Bytes b) { return {{b.values[2], b.values[0], same(b).values[1]}}; }    \
  __device__ Large name##_large(Pair p) { return {{p.second, same(p).first}}; }                  \
  __device__ int name##_call(Bytes (*f)(Bytes), const Shape& s) { return f({{1, 2, 3}}).values[0] + s.flipped({4, 5}, {2}).second; }

// Gives 15 if all four functions of that side are right.
#define CHECK(name)                                                                                     \
  [] {                                                                                                  \
    const float half = 0.5f;                                                                            \
    Large large{};                                                                                      \
    large.values[39] = 100;                                                                             \
    const Mixed m = name##_mix({}, {{1, 2, 3}}, {4, 6}, {&half}, {10, 0.25, {1, 2, 3}}, large, -7);     \
    const Bytes b = name##_bytes({{1, 2, 3}});                                                          \
    const Large l = name##_large({8, 9});                                                               \
    return (m.tag == 13 && m.value == 3.25 && m.more[1] == 2 && m.more[2] == 96) +                      \
           2 * (b.values[0] == 3 && b.values[1] == 1 && b.values[2] == 2) + 4 * (l.values[0] == 9 && l.values[1] == 8) + \
           8 * (name##_call(stored_bytes, Shape()) + name##_call(current_bytes, Shape()) == 18);        \
  }()

__device__ int stored_checks_current();

// What the random kernels call: operations that are defined for all operands, and the comparison with the host.
#pragma once

#include <random>
#include <type_traits>

#include "check.h"

#define BOTH __host__ __device__
#define OPERATION template <class T> BOTH T

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long;
using u64 = unsigned long;

constexpr u32 max_threads = 96, inputs = 97;

template <class T> constexpr u32 width = 8 * sizeof(T);
template <class T> BOTH u64 bits(T a) { return std::make_unsigned_t<T>(a); }

OPERATION sum(T a, T b) { return bits(a) + bits(b); }
OPERATION difference(T a, T b) { return bits(a) - bits(b); }
OPERATION product(T a, T b) { return bits(a) * bits(b); }
OPERATION quotient(T a, T b) { return b == 0 || b == T(-1) ? a : a / b; }
OPERATION rest(T a, T b) { return b == 0 || b == T(-1) ? a : a % b; }
OPERATION lesser(T a, T b) { return a < b ? a : b; }
OPERATION distance(T a, T b) { return a < b ? difference(b, a) : difference(a, b); }
OPERATION overflows(T a, T b) { return __builtin_mul_overflow(a, b, &a) ? b : a; }
OPERATION saturated(T a, T b) { return __builtin_add_overflow(a, b, &a) ? std::numeric_limits<T>::max() : a; }
OPERATION left(T a, u32 b) { return bits(a) << b % width<T>; }
OPERATION right(T a, u32 b) { return a >> b % width<T>; }
OPERATION rotated(T a, u32 b) { return left(a, b) | bits(a) >> (0 - b) % width<T>; }
OPERATION ones(T a) { return __builtin_popcountl(bits(a)); }
OPERATION zeros(T a) { return a ? __builtin_clzl(bits(a)) + __builtin_ctzl(bits(a)) : 99; }
OPERATION swapped(T a) { return __builtin_bswap64(bits(a)) >> (64 - width<T>); }
OPERATION through_float(T a) { return T(float(a) / 3); }

template <class... Values> BOTH u64 digest(Values... values) {
  u64 hash = 0;
  ((hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + u64(values)), ...);
  return hash;
}

template <u64 (*run)(u32, const u64*)> __global__ void kernel(u64* results, const u64* input) {
  results[threadIdx.x] = run(threadIdx.x, input);
}

template <u64 (*run)(u32, const u64*)> bool differs(u64 seed) {
  static u64 *const results = device_zeros<u64>(max_threads), *const input = device_zeros<u64>(inputs);
  // With whole warps, and with half of one.
  const u32 threads = max_threads - seed % 2 * 16;
  std::mt19937_64 random(seed);
  u64 values[inputs];
  for (u64& value : values) {
    const u64 shift = random() % 2 * (random() % 64);
    value = i64(random()) >> shift;
  }
  OK(hipMemcpy(input, values, sizeof values, hipMemcpyHostToDevice));
  kernel<run><<<1, threads>>>(results, input);
  OK(hipGetLastError());
  const std::vector<u64> got = download(results, threads);
  for (u32 id = 0; id < threads; id++) {
    if (got[id] == run(id, values)) continue;
    std::printf("seed %lu, thread %u: the device gave %lx, the host %lx\n", seed, id, got[id], run(id, values));
    return true;
  }
  return false;
}

// Named cases, and ways to run a lambda on the device. With arguments, a program runs only the cases that they name;
// `--list` prints the names.
#pragma once

#include <cstring>
#include <iostream>
#include <type_traits>

#include "check.h"

#if !defined __HIPZE__ && !defined AMD_COMPILER
#error "these are not hipze's headers"
#endif

#define BOTH __host__ __device__

struct Case {
  const char* name;
  void (*run)();
  static inline std::vector<Case> all;
};

#define CASE(name)                                                        \
  static void name();                                                     \
  static const int name##_listed = (Case::all.push_back({#name, name}), 0); \
  static void name()

int main(int count, char** names) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (count == 2 && !strcmp(names[1], "--list")) {
    for (const Case& each : Case::all) std::puts(each.name);
    return 0;
  }
  int ran = 0;
  for (const Case& each : Case::all) {
    if (count > 1 && std::none_of(names + 1, names + count, [&](char* name) { return !strcmp(name, each.name); }))
      continue;
    std::cout << each.name << std::endl;
    each.run();
    ran++;
  }
  EXPECT(ran > 0);
}

template <class T> const T* upload(const std::vector<T>& values) {
  T* copy = device_zeros<T>(values.size());
  OK(hipMemcpy(copy, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
  return copy;
}

template <class Result, class Function> __global__ void evaluate(Result* results, Function function) {
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  const int id = blockIdx.x * threads + (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  results[id] = function(id);
}

// What `function(id)` gives in each thread.
template <class Result = long, class Function>
std::vector<Result> on_device(unsigned blocks, dim3 block, Function function, size_t shared_bytes = 0) {
  const size_t threads = blocks * block.x * block.y * block.z;
  Result* results = device_zeros<Result>(threads);
  evaluate<<<blocks, block, shared_bytes>>>(results, function);
  OK(hipGetLastError());
  OK(hipDeviceSynchronize());
  std::vector<Result> values = download(results, threads);
  OK(hipFree(results));
  return values;
}

template <class Result, class Expected>
void expect_each(const std::vector<Result>& got, Expected expected, int line = __builtin_LINE()) {
  for (int id = 0; id < int(got.size()); id++) {
    const Result wanted = expected(id);
    if (got[id] == wanted) continue;
    std::cerr << "line " << line << ": thread " << id << " gave " << got[id] << ", not " << wanted << std::endl;
    std::_Exit(1);
  }
}

// Runs the same code on the device and the host.
template <class Function> void expect_as_on_host(unsigned threads, Function function, int line = __builtin_LINE()) {
  using Result = decltype(function(0));
  expect_each(on_device<Result>((threads + 63) / 64, 64, function), function, line);
}

// Whether the kernels are AMD's machine code for gfx11.
inline bool is_gfx11_machine_code() {
  int major = 0;
#ifdef AMD_COMPILER
  OK(hipDeviceGetAttribute(&major, hipDeviceAttributeComputeCapabilityMajor, 0));
#endif
  return major == 11;
}

// Well-mixed bits for each number.
BOTH inline unsigned long scramble(unsigned long x) {
  x = (x + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 31) * 0xd6e8feb86659fd93;
  return x ^ x >> 29;
}

// Hides a value from the optimiser.
template <class Value> BOTH Value opaque(Value value) {
  volatile Value copy = value;
  return copy;
}

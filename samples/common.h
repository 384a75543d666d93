// What the samples share: error checks, and a verdict.
#pragma once
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define HIP_CHECK(call)                                                                           \
  do {                                                                                            \
    hipError_t status_ = (call);                                                                  \
    if (status_ != hipSuccess) {                                                                  \
      std::fprintf(stderr, "%s:%d: %s: %s\n", __FILE__, __LINE__, #call, hipGetErrorString(status_)); \
      std::exit(2);                                                                               \
    }                                                                                             \
  } while (0)

// Prints the outcome, and gives main's exit status.
inline int verdict(const char* what, size_t wrong) {
  if (wrong == 0) std::printf("%s: correct\n", what);
  else std::printf("%s: %zu WRONG\n", what, wrong);
  return wrong != 0;
}

inline unsigned blocks_for(size_t items, unsigned block_size) { return (items + block_size - 1) / block_size; }

// Repeatable pseudo-random numbers below 2^24.
inline unsigned next_random() {
  static unsigned state = 1;
  state = state * 1664525u + 1013904223u;
  return state >> 8;
}

template <class T> T* to_device(const std::vector<T>& values) {
  T* copy;
  HIP_CHECK(hipMalloc(&copy, values.size() * sizeof(T)));
  HIP_CHECK(hipMemcpy(copy, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
  return copy;
}

template <class T> std::vector<T> to_host(const T* values, size_t count) {
  std::vector<T> copy(count);
  HIP_CHECK(hipMemcpy(copy.data(), values, count * sizeof(T), hipMemcpyDeviceToHost));
  return copy;
}

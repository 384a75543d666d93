// What the checks share.
#pragma once
#include <hip/hip_interop.h>
#include <hip/hip_runtime.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#define EXPECT(condition) ((condition) ? (void)0 : fail(__LINE__, #condition, "is false"))
#define OK(call) ok(call, __LINE__, #call)

[[noreturn]] static void fail(int line, const char* what, const char* outcome) {
  std::fprintf(stderr, "line %d: %s %s\n", line, what, outcome);
  _exit(1);
}

[[noreturn]] static void skip(const char* reason) {
  std::puts(reason);
  std::exit(77);
}

static void ok(hipError_t status, int line, const char* call) {
  if (status != hipSuccess) fail(line, call, hipGetErrorName(status));
}

template <class T> static T* zeros(size_t count) {
  T* memory;
  OK(hipMalloc(&memory, count * sizeof(T)));
  OK(hipMemset(memory, 0, count * sizeof(T)));
  OK(hipDeviceSynchronize());
  return memory;
}

template <class T> static std::vector<T> download(const T* memory, size_t count) {
  OK(hipGetLastError());
  std::vector<T> values(count);
  OK(hipMemcpy(values.data(), memory, count * sizeof(T), hipMemcpyDeviceToHost));
  return values;
}

static hipDeviceProp_t properties() {
  hipDeviceProp_t result;
  OK(hipGetDeviceProperties(&result, 0));
  return result;
}

template <class Work> static double seconds_for(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

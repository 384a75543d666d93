// What the benchmarks of calls share. Each line of their output is a name, a figure and its unit, between tabs.
#pragma once
#include <hip/hip_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define OK(call) require((call) == hipSuccess, #call)

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::exit(1);
}

inline double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

// The median seconds per step over several batches, after one to warm up. A batch ends when the device is idle, or
// for the host's share alone, just before that.
template <class Step> double seconds(int steps, Step step, bool host_only = false) {
  std::vector<double> batches;
  for (int batch = 0; batch < 10; batch++) {
    const double start = now();
    for (int i = 0; i < steps; i++) step();
    const double submitted = now();
    OK(hipDeviceSynchronize());
    if (batch > 0) batches.push_back(((host_only ? submitted : now()) - start) / steps);
  }
  OK(hipGetLastError());
  std::sort(batches.begin(), batches.end());
  return batches[batches.size() / 2];
}

inline void print(const char* name, double figure, const char* unit = "s") { std::printf("%s\t%.9g\t%s\n", name, figure, unit); }

inline hipStream_t new_stream(unsigned flags = hipStreamNonBlocking) {
  hipStream_t stream;
  OK(hipStreamCreateWithFlags(&stream, flags));
  return stream;
}

extern "C" __global__ void count(unsigned* counter) { ++*counter; }

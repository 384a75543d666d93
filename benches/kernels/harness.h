// Times and checks kernels on one device. Each of hip.hip, opencl.cpp and openmp.cpp defines the device.
//
// A program takes a scale, 1 for a CPU and 4 for a GPU, and optionally the names of the kernels to run. It prints each
// kernel's name and its seconds for one launch, and fails on a wrong result.
#pragma once
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

struct Shape { unsigned x, y = 1; };
struct Argument { const void* value; size_t size; };

namespace device {
bool has(const std::string& kernel);
void* allocate(size_t bytes);
void release(void* buffer);
void upload(void* buffer, const void* from, size_t bytes);
void download(void* to, void* buffer, size_t bytes);
void launch(const std::string& kernel, Shape grid, Shape block, const std::vector<Argument>& arguments);
void finish();
}  // namespace device

[[noreturn]] inline void fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  std::exit(1);
}

// An array on the host, with its copy on the device.
template <class T> struct Array : std::vector<T> {
  void* buffer;

  template <class Make> Array(size_t count, Make make) : std::vector<T>(count), buffer(device::allocate(count * sizeof(T))) {
    for (size_t i = 0; i < count; i++) (*this)[i] = make(i);
    device::upload(buffer, this->data(), count * sizeof(T));
  }
  explicit Array(size_t count) : Array(count, [](size_t) { return T(); }) {}
  Array(const Array&) = delete;
  ~Array() { device::release(buffer); }
};

template <class T> Argument argument(const T& value) { return {&value, sizeof value}; }
template <class T> Argument argument(const Array<T>& array) { return argument(array.buffer); }

// Seconds for one call of `work` and its share of a wait: the median of five batches that each take 20 ms or more.
template <class Work> double seconds_per_call(Work work) {
  auto batch = [&](long count) {
    auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < count; i++) work();
    device::finish();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / count;
  };
  batch(1);
  long count = 1;
  while (batch(count) * count < 0.02) count *= 2;
  double times[5];
  for (double& time : times) time = batch(count);
  std::sort(times, times + 5);
  return times[2];
}

struct Run {
  std::string name;
  int scale;

  // The first argument is the result, which is read back.
  template <class T, class... Rest> void time(Shape grid, Shape block, Array<T>& result, const Rest&... rest) const {
    std::vector<Argument> arguments{argument(result), argument(rest)...};
    double seconds = seconds_per_call([&] { device::launch(name, grid, block, arguments); });
    device::download(result.data(), result.buffer, result.size() * sizeof(T));
    std::printf("%s\t%.9g\ts\n", name.c_str(), seconds);
  }

  // Compares the ends of the result and 2,000 random places with the host's values.
  template <class T, class Expected> void check(const Array<T>& result, double tolerance, Expected expected) const {
    std::minstd_rand random;
    for (int sample = 0; sample < 2002; sample++) {
      size_t at = sample == 0 ? 0 : sample == 1 ? result.size() - 1 : random() % result.size();
      double wanted = expected(at);
      if (!(std::fabs(result[at] - wanted) <= tolerance * std::max(1.0, std::fabs(wanted))))
        fail(name + "[" + std::to_string(at) + "] is " + std::to_string(result[at]) + ", not " + std::to_string(wanted));
    }
  }
};

// The inputs, the launch shape and the right result of each kernel, and the program's `main`.
#pragma once
#include <numeric>

#include "harness.h"

namespace cases {

inline int random_int(size_t index) {
  unsigned long long bits = (index + 1) * 0x9e3779b97f4a7c15;
  return int((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 >> 40);
}
inline float random_unit(size_t index) { return random_int(index) * 0x1p-24f; }
inline float other_unit(size_t index) { return random_unit(~index); }

// Arrays of a million elements for each unit, more than the caches hold.
inline int millions(const Run& run, int units) { return units * run.scale * run.scale << 20; }

inline void triad(const Run& run) {
  int n = millions(run, 16) / run.scale;
  Array<float> a(n), b(n, random_unit), c(n, other_unit);
  run.time({n / 256u}, {256}, a, b, c, 3.0f, n);
  run.check(a, 1e-6, [&](size_t i) { return b[i] + 3 * c[i]; });
}

inline void scale4(const Run& run) {
  int n = millions(run, 16) / run.scale;
  Array<float> out(n), in(n, random_unit);
  run.time({n / 4096u}, {256}, out, in, 3.0f, n / 4);
  run.check(out, 1e-6, [&](size_t i) { return 3 * in[i]; });
}

inline bool is_edge(size_t coordinate, size_t n) { return coordinate % n == 0 || coordinate % n == n - 1; }

inline void stencil2d(const Run& run) {
  int n = 2048 * run.scale;
  Array<float> out(n * n), in(n * n, random_unit);
  run.time({n / 32u, n / 8u}, {32, 8}, out, in, n);
  run.check(out, 1e-6, [&](size_t i) {
    return is_edge(i, n) || is_edge(i / n, n) ? 0 : (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) / 4;
  });
}

inline void stencil3d(const Run& run) {
  int n = 96 * run.scale + 64, plane = n * n;
  Array<float> out(n * plane), in(n * plane, random_unit);
  run.time({n / 32u, n / 8u}, {32, 8}, out, in, n);
  run.check(out, 1e-5, [&](size_t i) {
    if (is_edge(i, n) || is_edge(i / n, n) || is_edge(i / plane, n)) return 0.0f;
    return in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - plane] + in[i + plane] - 5 * in[i];
  });
}

inline void transpose(const Run& run) {
  int n = 2048 * run.scale;
  Array<float> out(n * n), in(n * n, random_unit);
  run.time({n / 32u, n / 32u}, {32, 8}, out, in, n);
  run.check(out, 0, [&](size_t i) { return in[i % n * n + i / n]; });
}

template <unsigned TILE> void matmul(const Run& run) {
  int n = 768 * run.scale;
  Array<float> c(n * n), a(n * n, random_unit), b(n * n, other_unit);
  run.time({n / TILE, n / TILE}, {16, 16}, c, a, b, n);
  run.check(c, 1e-4, [&](size_t i) {
    double sum = 0;
    for (int k = 0; k < n; k++) sum += a[i / n * n + k] * b[k * n + i % n];
    return sum;
  });
}

inline void reduce(const Run& run) {
  int n = millions(run, 4);
  Array<float> sums(n / 256), in(n, random_unit);
  run.time({n / 256u}, {256}, sums, in);
  run.check(sums, 1e-5, [&](size_t i) { return std::accumulate(&in[i * 256], &in[i * 256] + 256, 0.0); });
}

inline void scan(const Run& run) {
  int n = millions(run, 2);
  Array<int> out(n), in(n, [](size_t i) { return random_int(i) % 1000; });
  run.time({n / 256u}, {256}, out, in);
  run.check(out, 0, [&](size_t i) { return std::accumulate(&in[i / 256 * 256], &in[i] + 1, 0); });
}

inline void bitonic_sort(const Run& run) {
  int n = millions(run, 1) / 4;
  Array<int> out(n), in(n, random_int);
  run.time({n / 256u}, {256}, out, in);
  run.check(out, 0, [&](size_t i) {
    std::vector<int> keys(&in[i / 256 * 256], &in[i / 256 * 256] + 256);
    std::sort(keys.begin(), keys.end());
    return keys[i % 256];
  });
}

inline void histogram(const Run& run) {
  int n = millions(run, 4), threads = n / 64;
  Array<int> counts(threads), in(n, random_int);
  run.time({threads / 256u}, {256}, counts, in, n);
  run.check(counts, 0, [&](size_t i) {
    int count = 0;
    for (int first = i / 256 * 256; first < n; first += threads)
      count += std::count_if(&in[first], &in[first] + 256, [&](int value) { return value % 256 == int(i % 256); });
    return count;
  });
}

inline void sparse_product(const Run& run) {
  int rows = millions(run, 1) / 4, total = 0;
  Array<int> starts(rows + 1, [&](size_t row) { return total += row ? 4 + random_int(row) % 24 : 0; });
  Array<int> columns(total, [&](size_t at) { return (at / 16 + random_int(at) % 4096) % rows; });
  Array<float> y(rows), values(total, random_unit), x(rows, other_unit);
  run.time({rows / 256u}, {256}, y, starts, columns, values, x);
  run.check(y, 1e-5, [&](size_t row) {
    double sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; at++) sum += values[at] * x[columns[at]];
    return sum;
  });
}

inline void nbody(const Run& run) {
  int n = 4096 * run.scale * run.scale;
  Array<float> pull(4 * n), bodies(4 * n, [&](size_t i) { return random_unit(i) / (i % 4 == 3 ? n / 16 : 1); });
  run.time({n / 256u}, {256}, pull, bodies, n);
  run.check(pull, 1e-3, [&](size_t i) {
    double sum = 0;
    for (int j = 0; j < 4 * n && i % 4 != 3; j += 4) {
      double square = 0.01;
      for (int axis = 0; axis < 3; axis++) square += std::pow(bodies[j + axis] - bodies[i / 4 * 4 + axis], 2);
      sum += (bodies[j + i % 4] - bodies[i]) * bodies[j + 3] / (square * std::sqrt(square));
    }
    return sum;
  });
}

inline void fft(const Run& run) {
  int n = millions(run, 1);
  Array<float> out(n), in(n, random_unit);
  run.time({n / 1024u}, {256}, out, in);
  run.check(out, 1e-3, [&](size_t i) {
    double sum = 0;
    for (size_t k = 0; k < 512; k++) {
      double angle = -M_PI * (k * (i / 2 % 512)) / 256, re = in[i / 1024 * 1024 + 2 * k], im = in[i / 1024 * 1024 + 2 * k + 1];
      sum += i % 2 ? re * std::sin(angle) + im * std::cos(angle) : re * std::cos(angle) - im * std::sin(angle);
    }
    return sum;
  });
}

inline void monte_carlo(const Run& run) {
  int n = millions(run, 1) / 64, paths = 64 * run.scale;
  Array<float> prices(n);
  run.time({n / 256u}, {256}, prices, paths);
  run.check(prices, 1e-3, [&](size_t i) {
    unsigned state = unsigned(i) * 2654435761u | 1;
    auto next = [&] { return state ^= state << 13, state ^= state >> 17, state ^= state << 5, state / 256; };
    double sum = 0;
    for (int path = 0; path < paths; path++) {
      double u = (next() + 1) * 0x1p-24, v = next() * 0x1p-24;
      sum += std::max(100 * std::exp(0.03 + 0.2 * std::sqrt(-2 * std::log(u)) * std::cos(2 * M_PI * v)) - 100, 0.0);
    }
    return sum / paths;
  });
}

inline void binary_search(const Run& run) {
  int n = millions(run, 1) / 4, size = 100000;
  Array<int> places(n), keys(n, random_int), sorted(size, [](size_t i) { return i * 160 + random_int(i) % 160; });
  run.time({n / 256u}, {256}, places, keys, sorted, size);
  run.check(places, 0, [&](size_t i) { return std::lower_bound(sorted.begin(), sorted.end(), keys[i]) - sorted.begin(); });
}

inline void collatz(const Run& run) {
  int n = millions(run, 1) / 8;
  Array<int> steps(n);
  run.time({n / 256u}, {256}, steps);
  run.check(steps, 0, [&](size_t i) {
    int count = 0;
    for (size_t value = i % 100000 + 1; value != 1; count++) value = value % 2 ? 3 * value + 1 : value / 2;
    return count;
  });
}

inline void black_scholes(const Run& run) {
  int n = millions(run, 1) / 2;
  Array<double> calls(n), spots(n, [](size_t i) { return 0.5 + random_unit(i); });
  Array<double> years(n, [](size_t i) { return 0.25 + 5 * other_unit(i); });
  run.time({n / 256u}, {256}, calls, spots, years);
  run.check(calls, 1e-12, [&](size_t i) {
    auto normal = [](double x) { return (1 + std::erf(x / std::sqrt(2))) / 2; };
    double spread = 0.3 * std::sqrt(years[i]), d = (std::log(spots[i]) + 0.065 * years[i]) / spread;
    return spots[i] * normal(d) - std::exp(-0.02 * years[i]) * normal(d - spread);
  });
}

// The cost of a launch itself: in a queue of them, and with a wait after each.
template <bool WAITS> void overhead(const Run& run) {
  Array<float> a(1), b(1, random_unit);
  float scale = 1;
  int n = 1;
  std::string kernel = "triad";
  std::vector<Argument> arguments{argument(a), argument(b), argument(b), argument(scale), argument(n)};
  std::printf("%s\t%.9g\ts\n", run.name.c_str(), seconds_per_call([&] {
    device::launch(kernel, {1}, {1}, arguments);
    if (WAITS) device::finish();
  }));
  device::download(a.data(), a.buffer, sizeof(float));
  run.check(a, 0, [&](size_t) { return 2 * b[0]; });
}

}  // namespace cases

#define FOR_EACH_KERNEL(DO)                                                                                          \
  DO(triad, triad) DO(scale4, scale4) DO(stencil2d, stencil2d) DO(stencil3d, stencil3d) DO(transpose, transpose)     \
  DO(matmul_tiled, matmul<16>) DO(matmul_registers, matmul<64>) DO(reduce_shuffle, reduce) DO(reduce_tree, reduce)   \
  DO(scan, scan) DO(bitonic_sort, bitonic_sort) DO(histogram, histogram) DO(sparse_product, sparse_product)          \
  DO(nbody, nbody) DO(fft, fft) DO(monte_carlo, monte_carlo) DO(binary_search, binary_search) DO(collatz, collatz)   \
  DO(black_scholes, black_scholes)

int main(int count, char** words) {
  int scale = count > 1 ? std::atoi(words[1]) : 0;
  if (scale < 1 || scale > 4) fail("give a scale from 1 to 4, and then any kernels to run");
  auto run = [&](const char* name, void (*body)(const Run&)) {
    bool is_chosen = count == 2 || std::find(words + 2, words + count, std::string(name)) != words + count;
    if (is_chosen && device::has(name)) body({name, scale});
  };
#define RUN(kernel, body) run(#kernel, cases::body);
  FOR_EACH_KERNEL(RUN)
  run("launch", cases::overhead<false>);
  run("launch_and_wait", cases::overhead<true>);
}

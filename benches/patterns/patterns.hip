// Kernels that each dwell on one habit of real programs, for HIP and for CUDA. It prints each one's seconds for one launch, and
// fails on a wrong result.
#include "../kernels/hip_memory.h"

#ifdef __NVCC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
using BfloatPair = __nv_bfloat162;
#else
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
using BfloatPair = __hip_bfloat162;
#endif

#define BOTH __host__ __device__

constexpr int THREADS = 1 << 20, BLOCK = 256, STEPS = 256, POINTS = 1024;

template <class Pattern, class T> __global__ void each_thread(T* out, const float* in) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  out[id] = Pattern::of(id, in);
}

// A weighted mean, as in scaling an image down.
struct Powers {
  static BOTH float of(int id, const float* in) {
    float sum = 0, weights = 0;
    for (int step = 0; step < STEPS / 8; step++) {
      const float weight = powf(in[(id + step) % THREADS] + 0.5f, 1 + in[id]);
      sum += weight * step, weights += weight;
    }
    return sum / weights;
  }
};

__constant__ float points[POINTS][3];
float host_points[POINTS][3];

// All threads walk one table in constant memory, as a Fourier sum does.
struct ConstantTable {
  static BOTH float of(int id, const float* in) {
    float sum = 0;
    for (int at = 0; at < POINTS; at++) {
#if defined __HIP_DEVICE_COMPILE__ || defined __CUDA_ARCH__
      sum += points[at][2] * __sinf(points[at][0] * in[id] + points[at][1]);
#else
      sum += host_points[at][2] * sinf(host_points[at][0] * in[id] + host_points[at][1]);
#endif
    }
    return sum;
  }
};

// A congruential generator in doubles, which truncates by converting to integers.
struct Truncations {
  static BOTH double of(int id, const float*) {
    double state = 2 * id + 1;
    for (int step = 0; step < STEPS; step++) state = state * 16807 - 0x1p30 * int(state * 16807 * 0x1p-30);
    return state;
  }
};

// A loop of unknown length, in which each round needs the last one's state.
struct StateMachine {
  static BOTH int of(int id, const float* in) {
    int state = id % 16, misses = 0;
    for (int step = 0, count = STEPS + int(in[0]); step < count; step++) {
      const int bit = in[step] < 0.5f;
      misses += (state & 1) != bit, state = (state * 5 + bit + 3) % 16;
    }
    return misses;
  }
};

// Roots and quotients in double precision, as in an equation of state.
struct Roots {
  static BOTH double of(int id, const float* in) {
    double volume = 1 + in[id];
    for (int step = 0; step < STEPS / 16; step++) volume = cbrt(volume) + sqrt(volume) / (volume + 2);
    return volume;
  }
};

// A wave under a bell curve, as in a Gabor filter.
struct Waves {
  static BOTH double of(int id, const float* in) {
    double sum = 0;
    for (int step = 0; step < STEPS / 16; step++) sum += exp(-0.01 * step * in[id]) * cos(step + 3.0 * in[id]);
    return sum;
  }
};

// Each cell gets as many ones as minus ones, in sums that are small enough to be exact.
template <class Pair> __global__ void add_pairs(Pair* cells) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  const float step = threadIdx.x % 2 ? 1 : -1;
  atomicAdd(cells + id / BLOCK, Pair(step, -step));
}

__global__ void wait_for_cycles(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

float unit(size_t index) { return (index * 2654435761u >> 8 & 0xffff) * 0x1p-16f; }

template <class Launch> void report(const char* name, Launch launch) { std::printf("%s\t%.9g\ts\n", name, seconds_per_call(launch)); }

template <class Pattern> void run(const char* name, double tolerance) {
  using T = decltype(Pattern::of(0, nullptr));
  Array<float> in(THREADS, unit);
  Array<T> out(THREADS);
  report(name, [&] { each_thread<Pattern><<<THREADS / BLOCK, BLOCK>>>((T*)out.buffer, (float*)in.buffer); });
  device::download(out.data(), out.buffer, THREADS * sizeof(T));
  Run{name}.check(out, tolerance, [&](size_t id) { return Pattern::of(id, in.data()); });
}

template <class Pair> void run_atomics(const char* name) {
  Array<unsigned> cells(THREADS / BLOCK);
  report(name, [&] { add_pairs<<<THREADS / BLOCK, BLOCK>>>((Pair*)cells.buffer); });
  device::download(cells.data(), cells.buffer, cells.size() * sizeof(unsigned));
  Run{name}.check(cells, 0, [](size_t) { return 0; });
}

// Eight streams each wait for a millisecond of the clock rate that the device reports.
void run_streams() {
  int khz;
#ifdef __NVCC__
  check(cudaDeviceGetAttribute(&khz, cudaDevAttrClockRate, 0));
#else
  check(hipDeviceGetAttribute(&khz, hipDeviceAttributeClockRate, 0));
#endif
  API(Stream_t) streams[8];
  for (auto& stream : streams) check(API(StreamCreate)(&stream));
  report("concurrent_waits", [&] {
    for (auto stream : streams) wait_for_cycles<<<1, 1, 0, stream>>>(khz);
  });
}

int main() {
  for (int at = 0; at < 3 * POINTS; at++) host_points[at / 3][at % 3] = unit(at);
  check(API(MemcpyToSymbol)(points, host_points, sizeof points));
  run<Powers>("powers", 1e-5);
  run<ConstantTable>("constant_table", 1e-4);
  run<Truncations>("truncations", 0);
  run<StateMachine>("state_machine", 0);
  run<Roots>("roots", 1e-12);
  run<Waves>("waves", 1e-12);
  run_atomics<__half2>("half_atomics");
  run_atomics<BfloatPair>("bfloat_atomics");
  run_streams();
}

// Machine code for the features of the device language, against the same source run on the host.
#include <cmath>
#include <string>

#include "check.h"

#define BOTH __host__ __device__
#define CALLED BOTH __attribute__((noinline))

template <class Function> __global__ void evaluate(double* results, Function function) {
  const int id = (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  results[id] = function(id);
}

// Blocks of 50 threads, so that the second warp is partial.
template <class Device, class Host> void compare(double tolerance, Device device, Host host, int line = __builtin_LINE()) {
  double* results = device_zeros<double>(200);
  evaluate<<<4, dim3(10, 5)>>>(results, device);
  OK(hipGetLastError());
  const auto got = download(results, 200);
  for (int id = 0; id < 200; id++) {
    const double wanted = host(id);
    if (std::abs(got[id] - wanted) <= tolerance * std::abs(wanted)) continue;
    std::fprintf(stderr, "line %d: thread %d gave %.17g, not %.17g\n", line, id, got[id], wanted);
    std::_Exit(1);
  }
}

template <class Function> void as_on_host(double tolerance, Function function, int line = __builtin_LINE()) {
  compare(tolerance, function, function, line);
}

BOTH unsigned long scramble(unsigned long x) {
  x = (x + 1) * 0x9e3779b97f4a7c15;
  return x ^ x >> 29;
}

CALLED int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + 2 * fibonacci(n - 2); }
CALLED int twice(int x) { return 2 * x; }
CALLED int square(int x) { return x * x; }

__device__ int table[4] = {3, 5, 7, 11};
#ifndef FIRST
#define FIRST 1
#endif
__device__ int* start = table + FIRST;
__constant__ float scale;
__device__ unsigned long long total;

#ifndef ARCHITECTURE
#define ARCHITECTURE gfx1030
#endif
#define SPELL(name) #name
#define TEXT(name) std::string(SPELL(name))

int main() {
  hipDeviceProp_t device;
  OK(hipGetDeviceProperties(&device, 0));
  EXPECT(device.gcnArchName == TEXT(ARCHITECTURE) && device.warpSize == WARP_SIZE);
  EXPECT(TEXT(ARCHITECTURE).find("gfx" + std::to_string(device.major * 10 + device.minor)) == 0);

  as_on_host(0, [](int id) {
    const unsigned long a = scramble(id), b = scramble(a) >> id % 60 | 1;
    const int c = a, d = int(b) >> id % 20 | 1;
    return unsigned(a / b + a % b + long(a) / -long(b) + c / d + unsigned(c) % d + short(c) * char(d) + __builtin_clzl(b));
  });
  as_on_host(0, [](int id) { return float(id) / 7 + double(id) / (id - 0.3); });
  as_on_host(1e-6, [](int id) { return expf(id / 9.f) + logf(id + 2.f) + sqrtf(id) + powf(id, 0.3f) + 2 + sinf(id * 1e3f); });
  as_on_host(1e-14, [](int id) { return 2 + sin(id * 1e18) + exp(id / -9.0) + log(id + 2.0) + sqrt(id + 0.5) + atan(id + 0.5); });
  as_on_host(0, [](int id) {
    // Not `?:`, for which LLVM 22 writes SPIR-V that names an undefined type.
    int (*operation)(int) = square;
    if (id % 3) operation = twice;
    return fibonacci(id % 12) + operation(id);
  });
  as_on_host(0, [](int id) {
    int few[8], many[300];
    for (int i = 0; i < 8; i++) few[i] = id * i;
    for (int i = 0; i < 300; i++) many[i] = id + i * i;
    for (int steps = id % 7; steps > 0; steps--) few[scramble(id + steps) % 8] += many[scramble(steps * id) % 300];
    return few[id % 8];
  });

  const float half = 0.5f;
  OK(hipMemcpyToSymbol(HIP_SYMBOL(scale), &half, sizeof half));
  compare(0, [] __device__(int id) { return atomicAdd(&total, 1ull << 32 | id), start[id % 3] * scale; },
          [](int id) { return std::vector{1.5, 2.5, 3.5, 5.5}[FIRST + id % 3]; });
  unsigned long long sum;
  OK(hipMemcpyFromSymbol(&sum, HIP_SYMBOL(total), sizeof sum));
  EXPECT(sum == (200ull << 32 | 19900));

  compare(0, [] __device__(int id) { return id % 2 ? __ballot(id % 3 == 0) : __shfl_xor(id, 2) + 0ull; }, [](int id) {
    const int before = id % 50 / WARP_SIZE * WARP_SIZE, first = id / 50 * 50 + before;
    const int lanes = std::min(50 - before, WARP_SIZE), other = (id - first) ^ 2;
    unsigned long long votes = 0;
    for (int lane = 0; lane < lanes; lane++) votes |= 1ull * ((first + lane) % 6 == 3) << lane;
    return id % 2 ? votes : other < lanes ? first + other : 0u;
  });
  compare(0, [] __device__(int id) {
    __shared__ int counts[3];
    if (id % 50 < 3) counts[id % 50] = 0;
    __syncthreads();
    atomicAdd(&counts[id % 50 % 3], 1);
    __syncthreads();
    return counts[id % 3];
  }, [](int id) { return id % 3 == 2 ? 16 : 17; });

  // The first warp spins on shared memory until the second has run. In a warp of 64, the write comes first.
  compare(0, [] __device__(int id) {
    __shared__ volatile int flag;
    if (id % 50 == 0) flag = 0;
    __syncthreads();
    if (id % 50 == 40) flag = id;
    __builtin_amdgcn_wave_barrier();
    if (id % 50 < 32)
      while (flag == 0) continue;
    __syncthreads();
    return flag;
  }, [](int id) { return id / 50 * 50 + 40; });
}

// The first launch of a kernel that has STEPS steps of one kind, which the argument names. It prints the time, and the
// peak memory of the compiler's largest process. Each step differs from the others, so that no compiler rolls them up.
#include <sys/resource.h>

#include <cmath>
#include <string>

#include "../calls/timing.h"

#define TIMES_10(step) step step step step step step step step step step
#define TIMES_100(step) TIMES_10(TIMES_10(step))
#define TIMES_1000(step) TIMES_10(TIMES_100(step))
#define JOIN(a, b) a##b
#define TIMES(count, step) JOIN(TIMES_, count)(step)
// Repeats a statement, in which `i` counts the steps.
#define EACH_STEP(statement) \
  unsigned i = 0;            \
  TIMES(STEPS, statement; i++;)
#define STEP __host__ __device__ __forceinline__

constexpr unsigned THREADS = 64, WARP = 32;

STEP unsigned mix(unsigned x, unsigned y) { return x * 2654435761u + (y ^ y >> 15); }

STEP unsigned branch(unsigned x, unsigned i, const unsigned* table) {
  return x >> i % 13 & 1 ? mix(x, table[(x + i) % THREADS]) : x;
}

STEP unsigned choose(unsigned x, unsigned i, const unsigned* table) {
  switch (x >> i % 13 & 7) {
    case 0: return x + table[(x >> 3) % THREADS];
    case 2: return x ^ table[(x + i) % THREADS] >> 1;
    case 5: return x * 5 + i;
    default: return mix(x, i);
  }
}

STEP float bend(float y, unsigned i) { return i % 3 == 0 ? sinf(y + i) : i % 3 == 1 ? expf(y / (2 + i % 7)) : logf(y + 2); }

__global__ void branches(const unsigned* in, unsigned* out) {
  unsigned x = in[threadIdx.x];
  EACH_STEP(x = branch(x, i, in) + 1)
  out[threadIdx.x] = x;
}

__global__ void switches(const unsigned* in, unsigned* out) {
  unsigned x = in[threadIdx.x];
  EACH_STEP(x = choose(x, i, in))
  out[threadIdx.x] = x;
}

__global__ void shuffles(const unsigned* in, unsigned* out) {
  unsigned x = in[threadIdx.x];
  EACH_STEP(x = mix(x, __shfl_xor(x, i % 31 + 1, WARP)) + i)
  out[threadIdx.x] = x;
}

__global__ void barriers(const unsigned* in, unsigned* out) {
  __shared__ unsigned tiles[2][THREADS];
  unsigned x = in[threadIdx.x];
  EACH_STEP(tiles[i % 2][threadIdx.x] = x; __syncthreads(); x = mix(x, tiles[i % 2][(threadIdx.x + i) % THREADS]))
  out[threadIdx.x] = x;
}

__global__ void maths(const unsigned* in, unsigned* out) {
  float y = in[threadIdx.x] % 100 / 100.f, sum = 0;
  EACH_STEP(y = bend(y, i); sum += y)
  out[threadIdx.x] = 2 * STEPS + sum;
}

std::vector<unsigned> on_host(const std::string& kind, const std::vector<unsigned>& in) {
  std::vector<unsigned> x = in;
  std::vector<float> y(THREADS), sum(THREADS);
  for (unsigned t = 0; t < THREADS; t++) y[t] = in[t] % 100 / 100.f;
  for (unsigned i = 0; i < STEPS; i++) {
    const auto before = x;
    for (unsigned t = 0; t < THREADS; t++) {
      x[t] = kind == "branches"   ? branch(x[t], i, in.data()) + 1
             : kind == "switches" ? choose(x[t], i, in.data())
             : kind == "shuffles" ? mix(x[t], before[t ^ (i % 31 + 1)]) + i
             : kind == "barriers" ? mix(x[t], before[(t + i) % THREADS])
                                  : unsigned(2 * STEPS + (sum[t] += y[t] = bend(y[t], i)));
    }
  }
  return x;
}

int main(int count, char** arguments) {
  const std::string kind = count == 2 ? arguments[1] : "";
  const auto kernel = kind == "branches"   ? branches
                      : kind == "switches" ? switches
                      : kind == "shuffles" ? shuffles
                      : kind == "barriers" ? barriers
                      : kind == "maths"    ? maths
                                           : nullptr;
  require(kernel, "the argument is branches, switches, shuffles, barriers or maths");
  std::vector<unsigned> in(THREADS), out(THREADS);
  for (unsigned t = 0; t < THREADS; t++) in[t] = mix(t, t << 20);
  const size_t bytes = THREADS * sizeof(unsigned);
  unsigned* memory;
  OK(hipMalloc(&memory, 2 * bytes));
  OK(hipMemcpy(memory, in.data(), bytes, hipMemcpyHostToDevice));

  const double start = now();
  kernel<<<1, THREADS>>>(memory, memory + THREADS);
  OK(hipGetLastError());
  OK(hipMemcpy(out.data(), memory + THREADS, bytes, hipMemcpyDeviceToHost));
  const double time = now() - start;

  const auto expected = on_host(kind, in);
  for (unsigned t = 0; t < THREADS; t++)
    require(std::abs(double(out[t]) - expected[t]) <= (kind == "maths"), "the result is the host's");
  rusage compiler;
  getrusage(RUSAGE_CHILDREN, &compiler);
  print(kind.c_str(), time);
  print((kind + ", memory").c_str(), compiler.ru_maxrss * 1024., "B");
}

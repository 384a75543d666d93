// The compiler computes a function's address once, for a direct call and for a pointer. Each kernel has a function of
// its own, so that no other shows that its address is taken.
#include "check.h"

using Step = int (*)(int);

template <int n> __device__ __attribute__((noinline)) int add(int value) { return value + n; }

__device__ __attribute__((noinline)) int apply(Step step, int value) { return step(value); }

__global__ void stored(int* values, Step* steps, int) {
  values[threadIdx.x] = add<1>(threadIdx.x);
  steps[threadIdx.x] = add<1>;
}

// With only one callee, the compiler would put that into `apply`.
__global__ void passed(int* values, Step* steps, int) {
  values[threadIdx.x] = apply(add<0>, apply(add<2>, add<2>(threadIdx.x)));
  steps[threadIdx.x] = nullptr;
}

// The address reaches the store only on one way through a branch of the whole wave.
__global__ void chosen(int* values, Step* steps, int takes_branch) {
  Step step = steps[0];
  values[threadIdx.x] = threadIdx.x;
  if (takes_branch) {
    values[threadIdx.x] = add<3>(threadIdx.x);
    step = add<3>;
  }
  __syncthreads();
  steps[threadIdx.x] = step;
}

__global__ void call(int* values, const Step* steps) {
  if (const Step step = steps[threadIdx.x]) values[threadIdx.x] = step(values[threadIdx.x]);
}

int main() {
  constexpr int threads = 80;
  int* values = device_zeros<int>(threads);
  Step* steps = device_zeros<Step>(threads);
  int n = 0;
  for (auto kernel : {stored, passed, chosen}) {
    n++;
    kernel<<<1, threads>>>(values, steps, 1);
    call<<<1, threads>>>(values, steps);
    OK(hipDeviceSynchronize());
    const std::vector<int> got = download(values, threads);
    for (int thread = 0; thread < threads; thread++) EXPECT(got[thread] == thread + 2 * n);
  }
}

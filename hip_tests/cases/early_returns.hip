// Threads return while others go on to barriers: lanes, whole warps, and one after another.
#include "check.h"

// Thread t takes part in limits[t] rounds, and in each adds up what the threads that are left have written.
__global__ void dwindle(const int* limits, int* sums) {
  __shared__ int cells[256];
  const int thread = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
  for (int round = 0;; round++) {
    if (round == limits[thread]) return;
    cells[thread] = round + 1;
    __syncthreads();
    for (int other = 0; other < threads; other++)
      if (limits[other] > round) sums[blockIdx.x * threads + thread] += cells[other];
    __syncthreads();
  }
}

// Only a phi depends on the thread.
__global__ void by_phi(int* out, const int* limits) {
  int rounds = limits[0];
  if (threadIdx.x >= 64) rounds = limits[1], out[threadIdx.x] = 100;
  for (int round = 0; round < rounds; round++) {
    __syncthreads();
    out[threadIdx.x]++;
  }
}

static int* upload(const std::vector<int>& values) {
  int* device = device_zeros<int>(values.size());
  OK(hipMemcpy(device, values.data(), values.size() * sizeof(int), hipMemcpyHostToDevice));
  return device;
}

int main() {
  int (*const patterns[])(int) = {
      [](int) { return 0; },
      [](int) { return 3; },
      [](int thread) { return thread < 70 ? 2 : 0; },
      [](int thread) { return thread / 32; },
      [](int thread) { return thread * 7 % 5; },
      [](int thread) { return thread == 45 ? 9 : 1; },
  };
  for (dim3 block : {dim3(256), dim3(10, 10)}) {
    for (auto pattern : patterns) {
      const int threads = block.x * block.y;
      std::vector<int> limits(threads);
      for (int thread = 0; thread < threads; thread++) limits[thread] = pattern(thread);
      int* sums = device_zeros<int>(3 * threads);
      dwindle<<<3, block>>>(upload(limits), sums);
      const std::vector<int> found = download(sums, 3 * threads);
      for (int index = 0; index < 3 * threads; index++) {
        int expected = 0;
        for (int round = 0; round < limits[index % threads]; round++)
          for (int limit : limits) expected += limit > round ? round + 1 : 0;
        EXPECT(found[index] == expected);
      }
    }
  }
  int* out = device_zeros<int>(128);
  by_phi<<<1, 128>>>(out, upload({5, 2}));
  const std::vector<int> found = download(out, 128);
  for (int thread = 0; thread < 128; thread++) EXPECT(found[thread] == (thread < 64 ? 5 : 102));
}

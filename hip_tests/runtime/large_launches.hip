// Launches that AMD's hardware runs and a small device has to make room for: resident grids, long grids and deep stacks.
#include "graph.h"

// The first `members` blocks meet twice, with no cooperative launch.
__global__ void meet(unsigned* arrivals, unsigned first, unsigned members) {
  const unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
  if (block < first || block >= first + members) return;
  for (unsigned round = 1; round <= 2; round++) {
    if (threadIdx.x == 0) {
      atomicAdd(arrivals, 1);
      while (atomicAdd(arrivals, 0) < round * members) {}
    }
    __syncthreads();
  }
}

// A gfx1030 has 80 compute units of 32 waves each.
CASE(blocks_that_a_gfx1030_keeps_resident_may_wait_for_each_other) {
  const bool is_large = attribute(hipDeviceAttributeMultiprocessorCount) >= 80;
  SKIP_UNLESS(is_large || attribute(hipDeviceAttributeIsLargeBar), "the GPU is smaller than that");
  const auto check = [](dim3 grid, unsigned threads, unsigned first, unsigned members) {
    unsigned* arrivals = device_zeros<unsigned>(1);
    meet<<<grid, threads>>>(arrivals, first, members);
    EXPECT(download(arrivals, 1)[0] == 2 * members);
  };
  check(2560, 32, 0, 2560);
  check(dim3(16, 20), 256, 0, 320);
  check(80, 1024, 0, 80);
  // These become resident once the blocks before them have ended.
  check(20000, 64, 9000, 1280);
}

// Each block writes its own index at that index.
__global__ void number(unsigned* places) {
  const unsigned place = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  if (threadIdx.x == 0) places[place] = place + gridDim.z;
}

CASE(a_grid_may_pass_65535_blocks_along_any_side) {
  constexpr unsigned long_side = 70001;
  unsigned* places = device_zeros<unsigned>(6 * long_side);
  hipStream_t stream = new_stream();
  const auto check = [&](dim3 grid) {
    const auto got = download(places, grid.x * grid.y * grid.z);
    for (unsigned place = 0; place < got.size(); place++) EXPECT(got[place] == place + grid.z);
    OK(hipMemset(places, 0, got.size() * 4));
  };
  for (dim3 grid : {dim3(3, long_side, 2), dim3(5, 4, 3), dim3(2, 3, long_side), dim3(long_side, 2, 3)}) {
    number<<<grid, 32, 0, stream>>>(places);
    OK(hipGetLastError());
    check(grid);
  }
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  for (int node = 0; node < 4; node++) number<<<dim3(2, long_side), 32, 0, stream>>>(places);
  Graph graph(stream);
  for (int launch = 0; launch < 2; launch++) graph.run(), check(dim3(2, long_side));

  number<<<dim3(1, 1 << 30), dim3(1, 4)>>>(places);
  FAILS(hipGetLastError(), hipErrorInvalidConfiguration);
}

__device__ int odd_total(int n, const int* outer);
__device__ int total(int n, const int* outer) {
  volatile int frame[16];
  frame[n % 16] = n;
  // Whether a pointer is private must be known for the whole stack.
  if (outer && !__builtin_amdgcn_is_private((void*)outer)) return -1;
  return n ? odd_total(n - 1, (const int*)frame) + frame[n % 16] : 0;
}
__device__ __noinline__ int odd_total(int n, const int* outer) { return n ? total(n - 1, outer) + n : 0; }
__global__ void deep(int* out, int depth) { out[threadIdx.x] = total(depth + threadIdx.x, nullptr); }

static void expect_totals(const int* out, int depth) {
  const auto got = download(out, 40);
  for (int n = depth; n < depth + 40; n++) EXPECT(got[n - depth] == n * (n + 1) / 2);
}

CHILD(with_a_larger_stack) {
  int* out = device_zeros<int>(40);
  int depth = 2;
  void* arguments[] = {&out, &depth};
  hipKernelNodeParams parameters{40, nullptr, (void*)deep, 1, arguments, 0};
  Graph graph;
  depth = 300;
  graph.add(hipGraphAddKernelNode, {}, &parameters);
  graph.instantiate();
  OK(hipGraphUpload(graph.executable, nullptr));
  deep<<<1, 40>>>(out, 2);
  expect_totals(out, 2);

  // The kernel and the graph have both been built for the smaller stack.
  OK(hipDeviceSetLimit(hipLimitStackSize, 32 << 10));
  deep<<<1, 40>>>(out, 290);
  expect_totals(out, 290);
  graph.run();
  expect_totals(out, 300);

  OK(hipDeviceSetLimit(hipLimitStackSize, 1024));
  deep<<<1, 40>>>(out, 300);
  FAILS(hipDeviceSynchronize(), hipErrorLaunchFailure);
}

CASE(the_stack_limit_holds_from_the_next_launch_on) { EXPECT(child("with_a_larger_stack").count("hipLimitStackSize") == 1); }

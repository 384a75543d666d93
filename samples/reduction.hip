// Sums an array: a grid-stride loop, shuffles within each warp, shared memory across warps, and one atomic per block.
#include "common.h"

__device__ unsigned warp_sum(unsigned value) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) value += __shfl_down(value, offset);
  return value;
}

__global__ void sum(const unsigned* values, int n, unsigned* total) {
  __shared__ unsigned warp_sums[32];
  unsigned mine = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) mine += values[i];

  const unsigned lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  mine = warp_sum(mine);
  if (lane == 0) warp_sums[warp] = mine;
  __syncthreads();
  if (warp == 0) {
    mine = warp_sum(lane < blockDim.x / warpSize ? warp_sums[lane] : 0);
    if (lane == 0) atomicAdd(total, mine);
  }
}

int main() {
  const int n = 2000001;
  std::vector<unsigned> values(n);
  unsigned expected = 0;
  for (unsigned& value : values) expected += value = next_random() % 1000;

  unsigned *device_values = to_device(values), *device_total;
  HIP_CHECK(hipMalloc(&device_total, sizeof(unsigned)));
  HIP_CHECK(hipMemset(device_total, 0, sizeof(unsigned)));
  sum<<<120, 256>>>(device_values, n, device_total);
  HIP_CHECK(hipGetLastError());
  const unsigned total = to_host(device_total, 1)[0];
  HIP_CHECK(hipFree(device_values));
  HIP_CHECK(hipFree(device_total));
  return verdict("sum of 2000001 numbers", total != expected);
}

// Counts bytes with atomics: first in each block's shared memory, then in a device variable.
#include "common.h"

constexpr int bins = 256;
__device__ unsigned counts[bins];

__global__ void histogram(const unsigned char* bytes, int n) {
  __shared__ unsigned block_counts[bins];
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) block_counts[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&block_counts[bytes[i]], 1u);
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) atomicAdd(&counts[bin], block_counts[bin]);
}

int main() {
  const int n = 1000000;
  std::vector<unsigned char> bytes(n);
  unsigned expected[bins] = {}, got[bins] = {};
  for (auto& byte : bytes) expected[byte = next_random() % 200 + next_random() % 57]++;

  unsigned char* device_bytes = to_device(bytes);
  histogram<<<64, 128>>>(device_bytes, n);
  HIP_CHECK(hipGetLastError());
  HIP_CHECK(hipMemcpyFromSymbol(got, HIP_SYMBOL(counts), sizeof got));
  HIP_CHECK(hipFree(device_bytes));

  size_t wrong = 0;
  for (int bin = 0; bin < bins; bin++) wrong += got[bin] != expected[bin];
  return verdict("histogram of 1000000 bytes", wrong);
}

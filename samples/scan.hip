// An inclusive prefix sum of any length: scan each block in dynamic shared memory, scan the blocks' totals, add them on.
#include "common.h"

constexpr unsigned block_size = 256;

__global__ void scan_blocks(int* values, int n, int* totals) {
  extern __shared__ int cells[];
  const unsigned me = threadIdx.x;
  const int i = blockIdx.x * blockDim.x + me;
  cells[me] = i < n ? values[i] : 0;
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    const int before = me >= step ? cells[me - step] : 0;
    __syncthreads();
    cells[me] += before;
  }
  if (i < n) values[i] = cells[me];
  if (me == blockDim.x - 1) totals[blockIdx.x] = cells[me];
}

__global__ void add_totals(int* values, int n, const int* totals) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (blockIdx.x > 0 && i < n) values[i] += totals[blockIdx.x - 1];
}

void scan(int* values, int n) {
  const unsigned blocks = blocks_for(n, block_size);
  int* totals;
  HIP_CHECK(hipMalloc(&totals, blocks * sizeof(int)));
  scan_blocks<<<blocks, block_size, block_size * sizeof(int)>>>(values, n, totals);
  HIP_CHECK(hipGetLastError());
  if (blocks > 1) {
    scan(totals, blocks);
    add_totals<<<blocks, block_size>>>(values, n, totals);
    HIP_CHECK(hipGetLastError());
  }
  HIP_CHECK(hipFree(totals));
}

int main() {
  const int n = 300001;
  std::vector<int> values(n);
  for (int& value : values) value = next_random() % 100;

  int* device_values = to_device(values);
  scan(device_values, n);
  const auto sums = to_host(device_values, n);
  HIP_CHECK(hipFree(device_values));

  size_t wrong = 0;
  for (int i = 0, sum = 0; i < n; i++) wrong += sums[i] != (sum += values[i]);
  return verdict("prefix sums of 300001 numbers", wrong);
}

// Transposes a matrix through shared memory, so that both reads and writes run along rows.
#include "common.h"

constexpr int tile = 32, block_rows = 8;

__global__ void transpose(const int* in, int* out, int width, int height) {
  // The extra column spreads a tile's column over the memory banks.
  __shared__ int cells[tile][tile + 1];
  const int left = blockIdx.x * tile, top = blockIdx.y * tile, x = threadIdx.x;
  for (int y = threadIdx.y; y < tile; y += block_rows)
    if (left + x < width && top + y < height) cells[y][x] = in[(top + y) * width + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < tile; y += block_rows)
    if (top + x < height && left + y < width) out[(left + y) * height + top + x] = cells[x][y];
}

int main() {
  const int width = 1000, height = 600;
  std::vector<int> in(width * height);
  for (int& value : in) value = next_random();

  int *device_in = to_device(in), *device_out;
  HIP_CHECK(hipMalloc(&device_out, in.size() * sizeof(int)));
  const dim3 grid(blocks_for(width, tile), blocks_for(height, tile));
  transpose<<<grid, dim3(tile, block_rows)>>>(device_in, device_out, width, height);
  HIP_CHECK(hipGetLastError());
  const auto out = to_host(device_out, in.size());
  HIP_CHECK(hipFree(device_in));
  HIP_CHECK(hipFree(device_out));

  size_t wrong = 0;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) wrong += out[x * height + y] != in[y * width + x];
  return verdict("transpose of a 600 x 1000 matrix", wrong);
}

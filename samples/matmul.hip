// A matrix product, through tiles in shared memory. The sizes are no multiples of the tile.
#include "common.h"

constexpr int tile = 16;

// c (rows x columns) = a (rows x inner) b (inner x columns)
__global__ void matmul(const float* a, const float* b, float* c, int rows, int inner, int columns) {
  __shared__ float a_tile[tile][tile], b_tile[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (int start = 0; start < inner; start += tile) {
    a_tile[y][x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
    b_tile[y][x] = column < columns && start + y < inner ? b[(start + y) * columns + column] : 0;
    __syncthreads();
    for (int k = 0; k < tile; k++) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  if (row < rows && column < columns) c[row * columns + column] = sum;
}

int main() {
  const int rows = 200, inner = 150, columns = 250;
  // Small integers make every sum exact.
  std::vector<float> a(rows * inner), b(inner * columns);
  for (float& value : a) value = next_random() % 17;
  for (float& value : b) value = next_random() % 13;

  float *device_a = to_device(a), *device_b = to_device(b), *device_c;
  HIP_CHECK(hipMalloc(&device_c, rows * columns * sizeof(float)));
  const dim3 grid(blocks_for(columns, tile), blocks_for(rows, tile));
  hipLaunchKernelGGL(matmul, grid, dim3(tile, tile), 0, 0, device_a, device_b, device_c, rows, inner, columns);
  HIP_CHECK(hipGetLastError());
  const auto c = to_host(device_c, rows * columns);
  for (float* matrix : {device_a, device_b, device_c}) HIP_CHECK(hipFree(matrix));

  size_t wrong = 0;
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++) {
      float sum = 0;
      for (int k = 0; k < inner; k++) sum += a[row * inner + k] * b[k * columns + column];
      wrong += c[row * columns + column] != sum;
    }
  return verdict("product of a 200 x 150 and a 150 x 250 matrix", wrong);
}

// y = a x + y: allocate, copy, launch, copy back.
#include "common.h"

__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

int main() {
  const int n = 1000003;
  const size_t bytes = n * sizeof(float);
  std::vector<float> x(n), y(n);
  for (int i = 0; i < n; i++) x[i] = i % 1000, y[i] = i % 7;

  float *device_x, *device_y;
  HIP_CHECK(hipMalloc(&device_x, bytes));
  HIP_CHECK(hipMalloc(&device_y, bytes));
  HIP_CHECK(hipMemcpy(device_x, x.data(), bytes, hipMemcpyHostToDevice));
  HIP_CHECK(hipMemcpy(device_y, y.data(), bytes, hipMemcpyHostToDevice));
  saxpy<<<blocks_for(n, 256), 256>>>(n, 2.5f, device_x, device_y);
  HIP_CHECK(hipGetLastError());
  HIP_CHECK(hipMemcpy(y.data(), device_y, bytes, hipMemcpyDeviceToHost));
  HIP_CHECK(hipFree(device_x));
  HIP_CHECK(hipFree(device_y));

  size_t wrong = 0;
  for (int i = 0; i < n; i++) wrong += y[i] != 2.5f * (i % 1000) + i % 7;
  return verdict("saxpy of 1000003 numbers", wrong);
}

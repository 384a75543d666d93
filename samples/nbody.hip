// The pull of gravity between all pairs of bodies, with tiles of bodies in shared memory.
#include <cmath>

#include "common.h"

constexpr int block_size = 128, bodies = 8 * block_size;
constexpr float softening = 0.01f;

// A body's w is its mass.
__global__ void accelerate(const float4* body, float3* acceleration) {
  __shared__ float4 tile[block_size];
  const int i = blockIdx.x * block_size + threadIdx.x;
  const float4 me = body[i];
  float3 sum = make_float3(0, 0, 0);
  for (int start = 0; start < bodies; start += block_size) {
    tile[threadIdx.x] = body[start + threadIdx.x];
    __syncthreads();
    for (const float4& other : tile) {
      const float x = other.x - me.x, y = other.y - me.y, z = other.z - me.z;
      const float inverse = rsqrtf(x * x + y * y + z * z + softening);
      const float pull = other.w * inverse * inverse * inverse;
      sum.x += pull * x, sum.y += pull * y, sum.z += pull * z;
    }
    __syncthreads();
  }
  acceleration[i] = sum;
}

int main() {
  auto unit = [] { return next_random() / float(1 << 24); };
  std::vector<float4> body(bodies);
  for (float4& b : body) b = make_float4(unit(), unit(), unit(), unit() / bodies);

  float4* device_body = to_device(body);
  float3* device_acceleration;
  HIP_CHECK(hipMalloc(&device_acceleration, bodies * sizeof(float3)));
  accelerate<<<bodies / block_size, block_size>>>(device_body, device_acceleration);
  HIP_CHECK(hipGetLastError());
  const auto got = to_host(device_acceleration, bodies);
  HIP_CHECK(hipFree(device_body));
  HIP_CHECK(hipFree(device_acceleration));

  size_t wrong = 0;
  for (int i = 0; i < bodies; i++) {
    double error[] = {got[i].x, got[i].y, got[i].z};
    for (const float4& other : body) {
      const double x = other.x - body[i].x, y = other.y - body[i].y, z = other.z - body[i].z;
      const double pull = other.w / std::pow(x * x + y * y + z * z + softening, 1.5);
      error[0] -= pull * x, error[1] -= pull * y, error[2] -= pull * z;
    }
    for (double part : error) wrong += !(std::fabs(part) < 1e-4);
  }
  return verdict("accelerations of 1024 bodies", wrong);
}

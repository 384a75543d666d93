// Heat spreading over a plate: a five-point stencil, with its weights in constant memory.
#include <cmath>

#include "common.h"

constexpr int width = 200, height = 120, steps = 20;

struct Weights { float centre, neighbour; };
__constant__ Weights weights;

__host__ __device__ float relax(const float* heat, int i, Weights w) {
  return w.centre * heat[i] + w.neighbour * (heat[i - 1] + heat[i + 1] + heat[i - width] + heat[i + width]);
}

__global__ void step(const float* heat, float* next) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x > 0 && y > 0 && x < width - 1 && y < height - 1) next[y * width + x] = relax(heat, y * width + x, weights);
}

int main() {
  const Weights chosen{0.2f, 0.2f};
  std::vector<float> heat(width * height);
  for (float& value : heat) value = next_random() % 100;

  HIP_CHECK(hipMemcpyToSymbol(HIP_SYMBOL(weights), &chosen, sizeof chosen));
  float* plates[] = {to_device(heat), to_device(heat)};
  const dim3 grid(blocks_for(width, 32), blocks_for(height, 8));
  for (int i = 0; i < steps; i++) step<<<grid, dim3(32, 8)>>>(plates[i % 2], plates[1 - i % 2]);
  HIP_CHECK(hipGetLastError());
  const auto got = to_host(plates[steps % 2], heat.size());
  for (float* plate : plates) HIP_CHECK(hipFree(plate));

  std::vector<float> next = heat;
  for (int i = 0; i < steps; i++, heat.swap(next))
    for (int y = 1; y < height - 1; y++)
      for (int x = 1; x < width - 1; x++) next[y * width + x] = relax(heat.data(), y * width + x, chosen);
  size_t wrong = 0;
  for (size_t i = 0; i < heat.size(); i++) wrong += !(std::fabs(got[i] - heat[i]) < 1e-3f);
  return verdict("20 steps of heat on a 200 x 120 plate", wrong);
}

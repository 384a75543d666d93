// Runs the C functions of openmp.c in place of the kernels of the same names.
#include <cstring>

#include "cases.h"

extern "C" {
void triad(float* a, const float* b, const float* c, float scale, int n);
void matmul_tiled(float* c, const float* a, const float* b, int n);
void reduce(float* sums, const float* in, int blocks);
void nbody(float* pull, const float* bodies, int n);
}

bool device::has(const std::string& kernel) {
  return kernel == "triad" || kernel == "matmul_tiled" || kernel == "reduce_shuffle" || kernel == "nbody";
}

void* device::allocate(size_t bytes) { return std::aligned_alloc(4096, (bytes + 4095) / 4096 * 4096); }
void device::release(void* buffer) { std::free(buffer); }
void device::upload(void* buffer, const void* from, size_t bytes) { std::memcpy(buffer, from, bytes); }
void device::download(void* to, void* buffer, size_t bytes) { std::memcpy(to, buffer, bytes); }
void device::finish() {}

void device::launch(const std::string& kernel, Shape grid, Shape, const std::vector<Argument>& arguments) {
  auto array = [&](int i) { return *static_cast<float* const*>(arguments[i].value); };
  auto count = [&] { return *static_cast<const int*>(arguments.back().value); };
  if (kernel == "triad") triad(array(0), array(1), array(2), *static_cast<const float*>(arguments[3].value), count());
  if (kernel == "matmul_tiled") matmul_tiled(array(0), array(1), array(2), count());
  if (kernel == "reduce_shuffle") reduce(array(0), array(1), grid.x);
  if (kernel == "nbody") nbody(array(0), array(1), count());
}

// The kernels on HIP, or on CUDA when nvcc compiles this with `-x cu`.
#include "hip_memory.h"

#include <map>

#include "cases.h"
#include "kernels.h"

bool device::has(const std::string&) { return true; }

void device::launch(const std::string& kernel, Shape grid, Shape block, const std::vector<Argument>& arguments) {
#define ENTRY(kernel, body) {#kernel, (const void*)::kernel},
  static const std::map<std::string, const void*> kernels{FOR_EACH_KERNEL(ENTRY)};
  void* values[8];
  for (size_t i = 0; i < arguments.size(); i++) values[i] = const_cast<void*>(arguments[i].value);
  check(API(LaunchKernel)(kernels.at(kernel), dim3(grid.x, grid.y), dim3(block.x, block.y), values, 0, nullptr));
}

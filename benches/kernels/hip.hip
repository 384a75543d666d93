// The kernels on HIP, or on CUDA when nvcc compiles this with `-x cu`.
#ifdef __NVCC__
#define API(name) cuda##name
#else
#include <hip/hip_runtime.h>
#define API(name) hip##name
#endif

#include <map>

#include "cases.h"
#include "kernels.h"

static void check(API(Error_t) status) {
  if (status != API(Success)) fail(API(GetErrorString)(status));
}

bool device::has(const std::string&) { return true; }

void* device::allocate(size_t bytes) {
  void* buffer;
  check(API(Malloc)(&buffer, bytes));
  return buffer;
}

void device::release(void* buffer) { check(API(Free)(buffer)); }
void device::upload(void* buffer, const void* from, size_t bytes) { check(API(Memcpy)(buffer, from, bytes, API(MemcpyHostToDevice))); }
void device::download(void* to, void* buffer, size_t bytes) { check(API(Memcpy)(to, buffer, bytes, API(MemcpyDeviceToHost))); }
void device::finish() { check(API(StreamSynchronize)(nullptr)); }

void device::launch(const std::string& kernel, Shape grid, Shape block, const std::vector<Argument>& arguments) {
#define ENTRY(kernel, body) {#kernel, (const void*)::kernel},
  static const std::map<std::string, const void*> kernels{FOR_EACH_KERNEL(ENTRY)};
  void* values[8];
  for (size_t i = 0; i < arguments.size(); i++) values[i] = const_cast<void*>(arguments[i].value);
  check(API(LaunchKernel)(kernels.at(kernel), dim3(grid.x, grid.y), dim3(block.x, block.y), values, 0, nullptr));
}

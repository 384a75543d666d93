// Prints each device's properties, and tries the largest block that they promise.
#include "common.h"

__global__ void report(int* out) {
  atomicAdd(&out[0], 1);
  if (threadIdx.x == 0) out[1] = warpSize;
}

int main() {
  int count = 0;
  HIP_CHECK(hipGetDeviceCount(&count));
  size_t wrong = count == 0;
  for (int device = 0; device < count; device++) {
    hipDeviceProp_t p;
    size_t free_bytes, total_bytes;
    HIP_CHECK(hipSetDevice(device));
    HIP_CHECK(hipGetDeviceProperties(&p, device));
    HIP_CHECK(hipMemGetInfo(&free_bytes, &total_bytes));
    std::printf("device %d: %s\n", device, p.name);
    std::printf("  multiprocessors  %d at %d MHz\n", p.multiProcessorCount, p.clockRate / 1000);
    std::printf("  memory           %zu MiB, %zu MiB free\n", total_bytes >> 20, free_bytes >> 20);
    std::printf("  shared memory    %zu KiB per block\n", p.sharedMemPerBlock >> 10);
    std::printf("  threads          %d per block, %d per warp\n", p.maxThreadsPerBlock, p.warpSize);
    std::printf("  largest grid     %d x %d x %d\n", p.maxGridSize[0], p.maxGridSize[1], p.maxGridSize[2]);

    int* out = to_device(std::vector<int>(2));
    report<<<1, p.maxThreadsPerBlock>>>(out);
    HIP_CHECK(hipGetLastError());
    wrong += to_host(out, 2) != std::vector<int>{p.maxThreadsPerBlock, p.warpSize};
    wrong += free_bytes > total_bytes;
    HIP_CHECK(hipFree(out));
  }
  return verdict("device properties", wrong);
}

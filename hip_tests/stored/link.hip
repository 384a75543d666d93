// An object that an earlier release built with -fgpu-rdc calls today's code, and is called by it.
#include "check.h"
#include "relocatable.h"

DEFINE(current)

__global__ void stored_kernel(Pair pair, int* out);
__device__ int count = 1;
__global__ __launch_bounds__(32) void check(int* out) { out[1] = CHECK(stored), out[2] = stored_checks_current() * count; }

int main() {
  int* out = device_zeros<int>(3);
  stored_kernel<<<1, 1>>>({0, 10}, out);
  check<<<1, 1>>>(out);
  EXPECT(download(out, 3) == std::vector<int>({16, 15, 15}));
}

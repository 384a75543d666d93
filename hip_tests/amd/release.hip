// Newer compilers let the barrier's wait for stores serve the release after it. `release.sh` looks for its fence.
#include "check.h"

__global__ void publish(int* values, int* count) {
  values[threadIdx.x] = 1;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  if (threadIdx.x == 0) __hip_atomic_fetch_add(count, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}

int main() {
  int* count = device_zeros<int>(1);
  publish<<<1, 64>>>(device_zeros<int>(64), count);
  EXPECT(download(count, 1)[0] == 1);
}

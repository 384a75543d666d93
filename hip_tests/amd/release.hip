// Orders that rest on one wait for stores. `release.sh` looks for their fences.
#include "check.h"

// Newer compilers let the barrier's wait serve the release after it.
__global__ void publish(int* values, int* count) {
  values[threadIdx.x] = 1;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  if (threadIdx.x == 0) __hip_atomic_fetch_add(count, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}

__global__ void store_then_load(int* cells) {
  __hip_atomic_store(cells + 1, 1, __ATOMIC_SEQ_CST, __HIP_MEMORY_SCOPE_AGENT);
  cells[2] = __hip_atomic_load(cells, __ATOMIC_SEQ_CST, __HIP_MEMORY_SCOPE_AGENT);
}

int main() {
  int* count = device_zeros<int>(3);
  publish<<<1, 64>>>(device_zeros<int>(64), count);
  store_then_load<<<1, 1>>>(count);
  EXPECT(download(count, 3) == std::vector<int>(3, 1));
}

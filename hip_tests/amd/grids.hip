// Barriers of a whole grid, which gfx10 has an instruction for and gfx11 a counter. With GRIDS set, of two devices.
#include "check.h"

#include <hip/hip_cooperative_groups.h>

constexpr unsigned rounds = 5;

// Each round, every thread takes the value of one in another warp.
template <class Group> __device__ void rotate(Group all, unsigned* ring) {
  const unsigned rank = all.thread_rank(), size = all.size();
  for (int round = 0; round < rounds; round++) {
    const unsigned next = ring[(rank + 33) % size];
    all.sync();
    ring[rank] = next;
    all.sync();
  }
}
__global__ void in_one_grid(unsigned* ring) { rotate(cooperative_groups::this_grid(), ring); }
__global__ void in_all_grids(unsigned* ring) { rotate(cooperative_groups::this_multi_grid(), ring); }

template <class Launch> void check(unsigned size, Launch launch) {
  unsigned* ring;
  OK(hipHostMalloc((void**)&ring, size * sizeof *ring));
  for (unsigned i = 0; i < size; i++) ring[i] = i;
  void* arguments[] = {&ring};
  launch(arguments);
  launch(arguments);
  OK(hipDeviceSynchronize());
  for (unsigned i = 0; i < size; i++) EXPECT(ring[i] == (i + 2 * rounds * 33) % size);
}

int main() {
  check(3 * 80, [](void** arguments) { OK(hipLaunchCooperativeKernel((void*)in_one_grid, 3, 80, arguments, 0, nullptr)); });
  if (!std::getenv("GRIDS")) return 0;
  hipLaunchParams parts[] = {{(void*)in_all_grids, 2, 32}, {(void*)in_all_grids, 1, 64}};
  for (int device : {1, 0}) {
    OK(hipSetDevice(device));
    OK(hipStreamCreate(&parts[device].stream));
  }
  check(2 * 32 + 64, [&](void** arguments) {
    parts[0].args = parts[1].args = arguments;
    OK(hipLaunchCooperativeKernelMultiDevice(parts, 2, 0));
  });
}

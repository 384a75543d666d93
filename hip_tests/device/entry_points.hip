// Kernels that PTX cannot declare as they stand. With -fgpu-rdc, the names of internal ones get a suffix with dots.
#include "harness.h"

static __global__ void internal(int* out) { out[0] = 1; }
namespace {
__global__ void unnamed(int* out) { out[1] = 2; }
}  // namespace
__global__ void größe(int* out) { out[2] = 3; }
extern "C" __global__ void dynamic_shared(int* out) { out[3] = 4; }
extern "C" __global__ void WARP_SZ(int* out) { out[4] = 5; }

CASE(names) {
  int* out = device_zeros<int>(5);
  for (auto kernel : {internal, unnamed, größe, dynamic_shared, WARP_SZ}) kernel<<<1, 1>>>(out);
  expect_each(download(out, 5), [](int id) { return id + 1; });
}

// Each thread fills a part of each array, and then sums the parts of another.
template <int words, int dynamic_words> void shared_arrays() {
  const auto got = on_device(2, 64, [] __device__(int id) {
    __shared__ char odd[3];
    __shared__ int first[words / 2], second[words / 2];
    extern __shared__ int third[];
    const int own = id % 64;
    odd[own % 3] = 7;
    for (int i = own; i < words / 2; i += 64) first[i] = 1, second[i] = 2;
    for (int i = own; i < dynamic_words; i += 64) third[i] = 3;
    __syncthreads();
    long sum = odd[opaque(own) % 3];
    for (int i = 63 - own; i < words / 2; i += 64) sum += first[i] + second[i];
    for (int i = 63 - own; i < dynamic_words; i += 64) sum += third[i];
    return sum;
  }, 4 * dynamic_words);
  expect_each(got, [](int) { return 7 + 3 * words / 128 + 3 * dynamic_words / 64; });
}

CASE(more_than_48_kib_of_shared_variables) {
  shared_arrays<12288, 0>();
  shared_arrays<16256, 0>();
  shared_arrays<13312, 2048>();
}

// Splits an array among streams, so that one part's copies can overlap another's kernel.
#include "common.h"

constexpr int stream_count = 4, part = 1 << 18, n = stream_count * part;

__global__ void square(unsigned* values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] *= values[i];
}

int main() {
  // Only copies of pinned memory run beside the host.
  unsigned *host, *device;
  HIP_CHECK(hipHostMalloc(&host, n * sizeof(unsigned)));
  HIP_CHECK(hipMalloc(&device, n * sizeof(unsigned)));
  for (unsigned i = 0; i < n; i++) host[i] = i;

  hipStream_t streams[stream_count];
  for (int s = 0; s < stream_count; s++) {
    const size_t start = s * part, bytes = part * sizeof(unsigned);
    HIP_CHECK(hipStreamCreate(&streams[s]));
    HIP_CHECK(hipMemcpyAsync(device + start, host + start, bytes, hipMemcpyHostToDevice, streams[s]));
    square<<<part / 256, 256, 0, streams[s]>>>(device + start);
    HIP_CHECK(hipGetLastError());
    HIP_CHECK(hipMemcpyAsync(host + start, device + start, bytes, hipMemcpyDeviceToHost, streams[s]));
  }
  for (hipStream_t stream : streams) {
    HIP_CHECK(hipStreamSynchronize(stream));
    HIP_CHECK(hipStreamDestroy(stream));
  }

  size_t wrong = 0;
  for (unsigned i = 0; i < n; i++) wrong += host[i] != i * i;
  HIP_CHECK(hipHostFree(host));
  HIP_CHECK(hipFree(device));
  return verdict("squares on 4 streams", wrong);
}

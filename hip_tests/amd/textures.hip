// `tex1Dfetch` gives what the texture's memory holds, and 0 outside it.
#include "check.h"

constexpr int COUNT = 50, THREADS = 64;

template <class T> __global__ void fetch(hipTextureObject_t object, T* out) {
  if (threadIdx.x % 5 != 0) out[threadIdx.x] = tex1Dfetch<T>(object, int(threadIdx.x) - 3);
}

// The descriptor is loaded on several paths, and differs between lanes.
__global__ void fetch_neighbours(const hipTextureObject_t* objects, int* out) {
  const int id = threadIdx.x;
  const int left = id > 0 ? tex1Dfetch<int>(objects[0], id - 1) : 0, right = id < COUNT - 1 ? tex1Dfetch<int>(objects[0], id + 1) : 0;
  out[id] = left + right - 2 * tex1Dfetch<int>(objects[0], id) + 1000 * tex1Dfetch<int>(objects[id % 2], 3);
}

texture<int, 1, hipReadModeElementType> reference;

__global__ void fetch_by_reference(int* out) { out[threadIdx.x] = tex1Dfetch(reference, COUNT - 1 - int(threadIdx.x)); }

// `COUNT` texels of `Stored`, whose channels are `Part`s, are read as `Read`, whose channels are `ReadPart`s.
template <class Stored, class Part, class Read = Stored, class ReadPart = Part>
void check(hipTextureReadMode mode = hipReadModeElementType, ReadPart unit = 1) {
  constexpr int CHANNELS = sizeof(Stored) / sizeof(Part);
  std::vector<Part> parts(COUNT * CHANNELS);
  for (size_t i = 0; i < parts.size(); i++) parts[i] = Part(7 * int(i) - 100);
  hipResourceDesc resource = {};
  resource.resType = hipResourceTypeLinear;
  resource.res.linear = {device_zeros<Part>(parts.size()), hipCreateChannelDesc<Stored>(), COUNT * sizeof(Stored)};
  OK(hipMemcpy(resource.res.linear.devPtr, parts.data(), COUNT * sizeof(Stored), hipMemcpyHostToDevice));
  hipTextureDesc sampling = {};
  sampling.readMode = mode;
  hipTextureObject_t object;
  OK(hipCreateTextureObject(&object, &resource, &sampling, nullptr));

  ReadPart* out = device_zeros<ReadPart>(THREADS * CHANNELS);
  fetch<<<1, THREADS>>>(object, reinterpret_cast<Read*>(out));
  const std::vector<ReadPart> found = download(out, THREADS * CHANNELS);
  for (int i = 0; i < THREADS * CHANNELS; i++) {
    const int thread = i / CHANNELS;
    const bool is_read = thread % 5 != 0 && thread >= 3 && thread < COUNT + 3;
    EXPECT(found[i] == (is_read ? ReadPart(parts[i - 3 * CHANNELS] / unit) : 0));
  }
  OK(hipDestroyTextureObject(object));
}

int main() {
  check<int, int>();
  check<char, char>();
  check<short2, short>();
  check<float4, float>();
  check<unsigned char, unsigned char, float, float>(hipReadModeNormalizedFloat, 255);

  std::vector<int> rising(COUNT);
  for (int i = 0; i < COUNT; i++) rising[i] = i * i;
  int *data = device_zeros<int>(COUNT), *out = device_zeros<int>(COUNT);
  OK(hipMemcpy(data, rising.data(), COUNT * sizeof(int), hipMemcpyHostToDevice));
  OK(hipBindTexture(nullptr, reference, data, COUNT * sizeof(int)));
  fetch_by_reference<<<1, COUNT>>>(out);
  EXPECT(download(out, COUNT) == std::vector<int>(rising.rbegin(), rising.rend()));

  hipTextureObject_t objects[2], *on_device = device_zeros<hipTextureObject_t>(2);
  for (int i : {0, 1}) {
    hipResourceDesc resource = {};
    resource.resType = hipResourceTypeLinear;
    resource.res.linear = {i ? device_zeros<int>(COUNT) : data, hipCreateChannelDesc<int>(), COUNT * sizeof(int)};
    const hipTextureDesc sampling = {};
    OK(hipCreateTextureObject(&objects[i], &resource, &sampling, nullptr));
  }
  OK(hipMemcpy(on_device, objects, sizeof objects, hipMemcpyHostToDevice));
  fetch_neighbours<<<1, COUNT>>>(on_device, out);
  const std::vector<int> found = download(out, COUNT);
  for (int id = 1; id < COUNT - 1; id++) EXPECT(found[id] == (id % 2 ? 2 : 9002));
}

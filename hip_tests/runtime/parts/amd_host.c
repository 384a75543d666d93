// A C program for `amd_host.sh` to build against AMD's HIP 5, so it passes and expects that version's layouts.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <hip/hip_runtime_api.h>

#if defined(__HIPZE__) || HIP_VERSION_MAJOR != 5
#error "these are not AMD's headers of version 5"
#endif

#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define OK(call) EXPECT((call) == hipSuccess)

static void note(hipStream_t stream, hipError_t status, void* result) {
  *(int*)result = stream && status == hipSuccess;
}

// An argument gives another minor version than the header's, whose answers are then expected.
int main(int count, char** words) {
  const int minor = count > 1 ? atoi(words[1]) : HIP_VERSION_MINOR;
  struct { hipDeviceProp_t properties; int after; } padded = {.after = 7};
  int version, threads, *device, *host, pageable[8] = {1, 2, 3, 4, 5, 6, 7, 8}, was_called = 0;
  OK(hipRuntimeGetVersion(&version));
  OK(hipGetDeviceProperties(&padded.properties, 0));
  OK(hipDeviceGetAttribute(&threads, hipDeviceAttributeMaxThreadsPerBlock, 0));
  EXPECT(version / 10000000 == 5 && padded.after == 7 && padded.properties.warpSize == 32);
  EXPECT(padded.properties.maxThreadsPerBlock == threads && strcmp(padded.properties.gcnArchName, "gfx1030") == 0);

  hipStream_t first, second;
  hipEvent_t start, stop;
  float milliseconds = -1;
  OK(hipMalloc((void**)&device, 32));
  OK(hipHostMalloc((void**)&host, 32, 0));
  OK(hipStreamCreateWithFlags(&first, hipStreamNonBlocking));
  OK(hipStreamCreate(&second));
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&stop));
  OK(hipEventRecord(start, first));
  OK(hipMemcpyAsync(device, pageable, 32, hipMemcpyHostToDevice, first));
  OK(hipMemsetAsync(device, 0, 4, first));
  OK(hipEventRecord(stop, first));
  OK(hipStreamWaitEvent(second, stop, 0));
  OK(hipMemcpyAsync(host, device, 32, hipMemcpyDeviceToHost, second));
  OK(hipStreamAddCallback(second, note, &was_called, 0));
  OK(hipStreamSynchronize(second));
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  EXPECT(host[0] == 0 && host[7] == 8 && was_called && milliseconds >= 0);

  hipPointerAttribute_t attributes;
  OK(hipPointerGetAttributes(&attributes, device));
  EXPECT(attributes.memoryType == hipMemoryTypeDevice);
  OK(hipPointerGetAttributes(&attributes, host));
  EXPECT(attributes.memoryType == hipMemoryTypeHost);
  EXPECT(hipPointerGetAttributes(&attributes, pageable) == hipErrorInvalidValue);

  void* managed;
  unsigned memory_type, range_size[2] = {0, 7};
  OK(hipMallocManaged(&managed, 32, hipMemAttachGlobal));
  OK(hipPointerGetAttributes(&attributes, managed));
  OK(hipPointerGetAttribute(&memory_type, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, managed));
  OK(hipPointerGetAttribute(range_size, HIP_POINTER_ATTRIBUTE_RANGE_SIZE, managed));
  EXPECT(attributes.memoryType == (minor >= 7 ? 4 : 0) && attributes.isManaged && memory_type == hipMemoryTypeHost);
  EXPECT(range_size[0] == 32 && range_size[1] == 7);

  HIP_MEMCPY3D column = {.srcMemoryType = hipMemoryTypeDevice,
                         .srcDevice = device,
                         .srcXInBytes = 4,
                         .srcPitch = 8,
                         .dstMemoryType = hipMemoryTypeHost,
                         .dstHost = pageable,
                         .WidthInBytes = 4,
                         .Height = 4,
                         .Depth = 1};
  OK(hipDrvMemcpy3D(&column));
  EXPECT(pageable[0] == 2 && pageable[3] == 8 && pageable[4] == 5);

  hipArray* array;
  const hipChannelFormatDesc format = {32, 32, 0, 0, hipChannelFormatKindSigned};
  OK(hipMallocArray(&array, &format, 2, 3, 0));
  EXPECT(array->width == 2 && array->height == 3 && array->desc.y == 32 && array->NumChannels == 2);
  EXPECT(array->Format == HIP_AD_FORMAT_SIGNED_INT32);
  OK(hipMemcpy2DToArray(array, 0, 0, pageable, 16, 16, 2, hipMemcpyHostToDevice));
  OK(hipMemcpy2DFromArray(host, 16, array, 0, 1, 16, 1, hipMemcpyDeviceToHost));
  EXPECT(host[0] == 5);
  OK(hipFreeArray(array));

  hipGraph_t graph;
  hipGraphNode_t node;
  hipGraphNodeType type;
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphAddEmptyNode(&node, graph, NULL, 0));
  OK(hipGraphNodeGetType(node, &type));
  EXPECT(type == (minor >= 3 ? 5 : 6));
  OK(hipGraphAddMemcpyNode1D(&node, graph, NULL, 0, device, host, 4, hipMemcpyHostToDevice));
  OK(hipGraphNodeGetType(node, &type));
  EXPECT(type == (minor >= 3 ? 1 : 9));
  for (int is_pitched = 0; is_pitched < 2; is_pitched++) {
    size_t one = 1;
    OK(hipStreamBeginCapture(hipStreamPerThread, hipStreamCaptureModeGlobal));
    OK(is_pitched ? hipMemcpy2DAsync(device, 4, host, 4, 4, 1, hipMemcpyHostToDevice, hipStreamPerThread)
                  : hipMemcpyAsync(device, host, 4, hipMemcpyHostToDevice, hipStreamPerThread));
    OK(hipStreamEndCapture(hipStreamPerThread, &graph));
    OK(hipGraphGetNodes(graph, &node, &one));
    OK(hipGraphNodeGetType(node, &type));
    EXPECT(type == (minor >= 3 ? 1 : is_pitched ? 2 : 9));
  }

  const hipMemAllocationProp asked = {.type = hipMemAllocationTypePinned, .location = {hipMemLocationTypeDevice, 0}};
  hipMemAllocationProp given;
  hipMemGenericAllocationHandle_t physical;
  size_t page;
  OK(hipMemGetAllocationGranularity(&page, &asked, hipMemAllocationGranularityMinimum));
  OK(hipMemCreate(&physical, page, &asked, 0));
  OK(hipMemGetAllocationPropertiesFromHandle(&given, physical));
  EXPECT(((int*)&given)[minor >= 3 ? 0 : 4] == hipMemAllocationTypePinned);
  OK(hipMemRelease(physical));
  OK(hipFree(device));
  OK(hipHostFree(host));
  puts("right");
}

// Loaded modules, the other ways to launch, and what the runtime tells about kernels.
#include <fstream>
#include <iterator>

#include "cases.h"

__managed__ int managed = 5;
__global__ void add_managed(int amount) { managed += amount; }
__global__ void store_shape(unsigned* out, int tag) {
  if (threadIdx.x + threadIdx.y + blockIdx.x == 0) *out = tag * 10000 + gridDim.x * 100 + blockDim.x * blockDim.y;
}
__global__ void __launch_bounds__(128) with_shared(int* out) {
  __shared__ int fixed[256];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = dynamic[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = fixed[blockDim.x - 1 - threadIdx.x] + dynamic[0];
}

static hipModule_t load() {
  hipModule_t module;
  OK(hipModuleLoad(&module, beside_program("kernels.co").c_str()));
  return module;
}

static hipFunction_t function(hipModule_t module, const char* name) {
  hipFunction_t found;
  OK(hipModuleGetFunction(&found, module, name));
  return found;
}

CASE(arguments_come_as_pointers_or_packed) {
  hipModule_t module = load();
  hipFunction_t scale = function(module, "scale");
  struct { int* values; char factor; double bias; } packed{device_zeros<int>(8), 2, 10};
  size_t size = sizeof packed;
  void* pointers[] = {&packed.values, &packed.factor, &packed.bias};
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  auto last = [&] { return download(packed.values, 8)[7]; };
  OK(hipModuleLaunchKernel(scale, 2, 1, 1, 4, 1, 1, 0, nullptr, pointers, nullptr));
  EXPECT(last() == 124);
  packed.factor = 3;
  OK(hipModuleLaunchKernel(scale, 1, 1, 1, 8, 1, 1, 0, nullptr, nullptr, extra));
  EXPECT(last() == 131);
  packed.bias = 20;
  hipEvent_t start = new_event(0), stop = new_event(0);
  float milliseconds;
  OK(hipExtModuleLaunchKernel(scale, 8, 1, 1, 2, 1, 1, 0, nullptr, nullptr, extra, start, stop));
  EXPECT(last() == 141);
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  packed.bias = 30;
  OK(hipHccModuleLaunchKernel(scale, 8, 1, 1, 64, 1, 1, 0, nullptr, pointers, nullptr));
  EXPECT(last() == 151);

  FAILS(hipModuleLaunchKernel(scale, 1, 1, 1, 8, 1, 1, 0, nullptr, pointers, extra), hipErrorInvalidValue);
  FAILS(hipModuleLaunchKernel(scale, 1, 65537, 1, 8, 1, 1, 0, nullptr, pointers, nullptr), hipErrorInvalidValue);
  FAILS(hipModuleLaunchKernel(scale, 1, 1, 65537, 8, 1, 1, 0, nullptr, pointers, nullptr), hipErrorInvalidValue);
  OK(hipModuleLaunchKernel(scale, 1, 65536, 1, 1, 1, 1, 0, nullptr, pointers, nullptr));
  FAILS(hipExtModuleLaunchKernel(scale, 7, 1, 1, 2, 1, 1, 0, nullptr, pointers, nullptr), hipErrorInvalidValue);
  FAILS(hipExtModuleLaunchKernel(scale, 8, 1, 1, 8, 64, 64, 0, nullptr, pointers, nullptr), hipErrorInvalidValue);
  // As on AMD, the size of the buffer plays no part.
  size = 16;
  packed.bias = 40;
  OK(hipModuleLaunchKernel(scale, 1, 1, 1, 8, 1, 1, 0, nullptr, nullptr, extra));
  EXPECT(last() == 161);
  extra[1] = nullptr;
  FAILS(hipModuleLaunchKernel(scale, 1, 1, 1, 8, 1, 1, 0, nullptr, nullptr, extra), hipErrorInvalidValue);
  EXPECT(function(module, "scale") == scale && hipKernelNameRef(scale) == std::string("scale"));
  OK(hipModuleUnload(module));
  FAILS(hipModuleLaunchKernel(scale, 2, 1, 1, 4, 1, 1, 0, nullptr, pointers, nullptr), hipErrorInvalidHandle);
  FAILS(hipModuleUnload(module), hipErrorNotFound);
}

CASE(each_load_has_variables_of_its_own) {
  std::ifstream file(beside_program("kernels.co"));
  std::string image(std::istreambuf_iterator<char>(file), {});
  hipModule_t modules[2];
  OK(hipModuleLoadData(&modules[0], image.data()));
  OK(hipModuleLoadDataEx(&modules[1], image.data(), 0, nullptr, nullptr));
  image.assign(image.size(), 'x');
  for (int index = 0; index < 2; index++) {
    int *offset, *total;
    size_t size;
    OK(hipModuleGetGlobal((void**)&offset, &size, modules[index], "offset"));
    EXPECT(size == 4 && download(offset, 1)[0] == 100);
    OK(hipMemset(offset, 0, 4));
    OK(hipModuleLaunchKernel(function(modules[index], "add_to_total"), 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    OK(hipModuleGetGlobal((void**)&total, nullptr, modules[index], "total"));
    OK(hipDeviceSynchronize());
    EXPECT(*total == 8);
  }
  hipFunction_t none;
  void* nowhere;
  FAILS(hipModuleGetFunction(&none, modules[0], "missing"), hipErrorNotFound);
  FAILS(hipModuleGetGlobal(&nowhere, nullptr, modules[0], "missing"), hipErrorNotFound);
  FAILS(hipModuleLoadData(&modules[0], image.data()), hipErrorInvalidImage);
  FAILS(hipModuleLoad(&modules[0], "/no/such/file"), hipErrorFileNotFound);
}

CASE(a_managed_variable_outlives_a_reset) {
  managed++;
  add_managed<<<1, 1>>>(10);
  OK(hipDeviceReset());
  add_managed<<<1, 1>>>(100);
  int value;
  OK(hipMemcpyFromSymbol(&value, HIP_SYMBOL(managed), 4));
  EXPECT(managed == 116 && value == 116);
}

CASE(every_style_of_launch_passes_its_shape) {
  unsigned* out = device_zeros<unsigned>(2);
  int tag = 1;
  void* arguments[] = {&out, &tag};
  hipFunction_t handle;
  OK(hipConfigureCall(3, dim3(4, 2)));
  OK(hipSetupArgument(&out, 8, 0));
  OK(hipSetupArgument(&tag, 4, 8));
  OK(hipLaunchByPtr((void*)store_shape));
  EXPECT(download(out, 1)[0] == 10308);
  FAILS(hipLaunchByPtr((void*)store_shape), hipErrorMissingConfiguration);
  OK(hipExtLaunchKernel((void*)store_shape, 4, 5, arguments, 0, nullptr, nullptr, new_event(), 0));
  EXPECT(download(out, 1)[0] == 10405);
  OK(hipGetFuncBySymbol(&handle, (void*)store_shape));
  OK(hipModuleLaunchKernel(handle, 6, 1, 1, 7, 1, 1, 0, nullptr, arguments, nullptr));
  EXPECT(download(out, 1)[0] == 10607);
  // The inner launch is made between the outer one's configuration and its call.
  store_shape<<<2, 3>>>(out, (store_shape<<<8, 9>>>(out + 1, 3), 2));
  EXPECT((download(out, 2) == std::vector<unsigned>{20203, 30809}));
  EXPECT(std::strstr(hipKernelNameRefByPtr((void*)store_shape, nullptr), "store_shape"));
}

CASE(attributes_and_occupancy_follow_the_kernels_needs) {
  const void* kernel = (void*)with_shared;
  const int shared = attribute(hipDeviceAttributeMaxSharedMemoryPerBlock);
  const int processors = attribute(hipDeviceAttributeMultiprocessorCount);
  hipFuncAttributes found;
  hipFunction_t handle;
  int value, blocks[4], grid[3], block[3];
  OK(hipGetFuncBySymbol(&handle, kernel));
  OK(hipFuncGetAttributes(&found, kernel));
  EXPECT(found.maxThreadsPerBlock == 128 && found.sharedSizeBytes == 1024 &&
         found.maxDynamicSharedSizeBytes == shared - 1024);
  OK(hipFuncSetAttribute(kernel, hipFuncAttributeMaxDynamicSharedMemorySize, 2048));
  OK(hipFuncGetAttribute(&value, HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, handle));
  EXPECT(value == 2048);
  OK(hipFuncSetCacheConfig(kernel, hipFuncCachePreferShared));
  OK(hipFuncSetSharedMemConfig(kernel, hipSharedMemBankSizeFourByte));
  FAILS(hipFuncSetAttribute(kernel, hipFuncAttributeMaxDynamicSharedMemorySize, shared), hipErrorInvalidValue);
  FAILS(hipFuncSetCacheConfig(nullptr, hipFuncCachePreferShared), hipErrorInvalidDeviceFunction);

  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks[0], with_shared, 64, 256));
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks[1], with_shared, 64, shared - 1024, 0));
  OK(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks[2], handle, 64, shared));
  OK(hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks[3], handle, 256, 0, 0));
  EXPECT(blocks[0] > 1 && blocks[1] == 1 && blocks[2] == 0 && blocks[3] == 0);
  OK(hipOccupancyMaxPotentialBlockSize(&grid[0], &block[0], with_shared));
  OK(hipModuleOccupancyMaxPotentialBlockSize(&grid[1], &block[1], handle, 256, 64));
  OK(hipModuleOccupancyMaxPotentialBlockSizeWithFlags(&grid[2], &block[2], handle, 0, 0, 0));
  EXPECT(block[0] == 128 && block[1] == 64 && grid[1] == blocks[0] * processors && grid[2] == grid[0]);
  OK(hipOccupancyMaxPotentialBlockSizeVariableSMem(&grid[2], &block[2], with_shared,
                                                   [&](int size) { return size > 32 ? shared : 0; }));
  EXPECT(block[2] == 32);
  FAILS(hipOccupancyMaxActiveBlocksPerMultiprocessor(&value, with_shared, 0, 0), hipErrorInvalidValue);

  SKIP_UNLESS(attribute(hipDeviceAttributeCooperativeLaunch), "the device has no cooperative launch");
  int* out = device_zeros<int>(64);
  void* arguments[] = {&out};
  OK(hipLaunchCooperativeKernel(with_shared, grid[1], 64, arguments, 256, nullptr));
  EXPECT(download(out, 1)[0] == 63);
  OK(hipModuleLaunchCooperativeKernel(handle, 1, 1, 1, 32, 1, 1, 128, nullptr, arguments));
  EXPECT(download(out, 1)[0] == 31);
  FAILS(hipLaunchCooperativeKernel(with_shared, 1 << 20, 64, arguments, 256, nullptr),
        hipErrorCooperativeLaunchTooLarge);
}

static std::string contents_of(const char* name) {
  std::ifstream file(beside_program(name));
  return {std::istreambuf_iterator<char>(file), {}};
}

// What the module's `scale` gives for the second element, with a factor of 3 and a bias of 20.
static int scaled_by(hipFunction_t scale) {
  int* values = device_zeros<int>(2);
  char factor = 3;
  double bias = 20;
  void* arguments[] = {&values, &factor, &bias};
  const HIP_LAUNCH_CONFIG configuration{1, 1, 1, 2, 1, 1};
  OK(hipDrvLaunchKernelEx(&configuration, scale, arguments, nullptr));
  return download(values, 2)[1];
}

CASE(a_library_tells_of_its_kernels_and_variables) {
  hipLibrary_t library, other;
  hipKernel_t kernel, all[4] = {};
  hipFunction_t scale;
  hipModule_t module;
  unsigned counts[2];
  OK(hipLibraryLoadFromFile(&other, beside_program("kernels.co").c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  OK(hipLibraryGetKernelCount(&counts[0], other));
  OK(hipLibraryUnload(other));
  FAILS(hipLibraryGetKernel(&kernel, other, "scale"), hipErrorInvalidHandle);
  OK(hipLibraryLoadData(&library, contents_of("kernels.co").data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  OK(hipLibraryGetModule(&module, library));
  OK(hipModuleGetFunctionCount(&counts[1], module));
  OK(hipLibraryGetKernel(&kernel, library, "scale"));
  OK(hipLibraryEnumerateKernels(all, 4, library));
  EXPECT(counts[0] == 3 && counts[1] == 3 && std::count(all, all + 3, kernel) == 1 && !all[3]);

  const char* name;
  size_t offset, size;
  int bytes, *variable, *total;
  OK(hipKernelGetName(&name, kernel));
  OK(hipKernelGetLibrary(&other, kernel));
  OK(hipKernelGetParamInfo(kernel, 2, &offset, &size));
  OK(hipKernelSetAttribute(HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 512, kernel, 0));
  OK(hipKernelGetAttribute(&bytes, HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel, 0));
  EXPECT(name == std::string("scale") && other == library && offset == 16 && size == 8 && bytes == 512);
  FAILS(hipKernelGetParamInfo(kernel, 3, &offset, &size), hipErrorInvalidValue);
  FAILS(hipLibraryGetManaged((void**)&total, &size, library, "offset"), hipErrorNotFound);
  OK(hipLibraryGetManaged((void**)&total, &size, library, "total"));
  OK(hipLibraryGetGlobal((void**)&variable, &size, library, "offset"));
  OK(hipMemsetD32(variable, 500, 1));
  OK(hipKernelGetFunction(&scale, kernel));
  EXPECT(scaled_by(scale) == 523 && *total == 7);
}

CASE(a_finished_module_passes_through_a_link) {
  const std::string path = beside_program("kernels.co");
  hipLinkState_t link;
  hipModule_t module;
  void* image;
  size_t size;
  OK(hipLinkCreate(0, nullptr, nullptr, &link));
  FAILS(hipLinkComplete(link, &image, &size), hipErrorInvalidValue);
  FAILS(hipLinkAddFile(link, hipJitInputPtx, path.c_str(), 0, nullptr, nullptr), hipErrorInvalidValue);
  OK(hipLinkAddFile(link, hipJitInputSpirv, path.c_str(), 0, nullptr, nullptr));
  OK(hipLinkComplete(link, &image, &size));
  OK(hipModuleLoadFatBinary(&module, image));
  OK(hipLinkDestroy(link));
  EXPECT(scaled_by(function(module, "scale")) == 123);
}

CASE(a_launch_takes_attributes) {
  unsigned* out = device_zeros<unsigned>(1);
  hipLaunchAttribute attributes[2] = {{hipLaunchAttributePriority}, {hipLaunchAttributeCooperative}};
  hipLaunchConfig_t configuration{1 << 20, {4, 2}, 0, nullptr, attributes, 2};
  if (attribute(hipDeviceAttributeCooperativeLaunch)) {
    attributes[1].val.cooperative = 1;
    FAILS(hipLaunchKernelEx(&configuration, store_shape, out, 5), hipErrorCooperativeLaunchTooLarge);
  }
  configuration.gridDim = 1;
  OK(hipLaunchKernelEx(&configuration, store_shape, out, 5.5));
  EXPECT(download(out, 1)[0] == 50108);
  int tag = 6;
  void* arguments[] = {&out, &tag};
  OK(hipLaunchKernelExC(&configuration, (void*)store_shape, arguments));
  EXPECT(download(out, 1)[0] == 60108);
  attributes[0].id = hipLaunchAttributeClusterDimension, attributes[0].val.clusterDim = {2, 1, 1};
  FAILS(hipLaunchKernelExC(&configuration, (void*)store_shape, arguments), hipErrorInvalidConfiguration);
}

CASE(the_shared_memory_that_is_left_agrees_with_the_occupancy) {
  size_t bytes;
  int blocks[2];
  OK(hipOccupancyAvailableDynamicSMemPerBlock(&bytes, with_shared, 2, 64));
  for (int more : {0, 1}) OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks[more], with_shared, 64, bytes + more));
  EXPECT(bytes > 0 && blocks[0] == 2 && blocks[1] == 1);
}

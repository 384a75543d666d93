// Choosing devices, their properties, and several of them in one process.
#include "cases.h"

__device__ int variable = 1;
__global__ void append(int* log, int digit) { *log = *log * 10 + digit; }
__global__ void add_variable(int* sum) { *sum += variable++; }

// With the properties of HIP 5, which the headers lack.
extern "C" hipError_t hipGetDevicePropertiesR0000(void*, int), hipChooseDeviceR0000(int*, const void*);

static const std::string three_cpus = "-u HIP_VISIBLE_DEVICES HIPZE_DEVICE=cpu HIPZE_CPU_DEVICES=3 ";

CHILD(list_devices) {
  int count = -1;
  hipError_t error = hipGetDeviceCount(&count);
  EXPECT(count == 0 ? error == hipErrorNoDevice : error == hipSuccess);
  for (int device = 0; device < count; device++) {
    hipUUID uuid;
    OK(hipDeviceGetUuid(&uuid, device));
    std::printf("GPU-");
    for (unsigned char byte : uuid.bytes) std::printf("%02x", byte);
    std::puts("");
  }
}

CASE(the_environment_chooses_and_orders_devices) {
  auto list = [](const std::string& environment) { return child("list_devices", three_cpus + environment).output; };
  const std::string all = list("");
  const size_t line = 37;
  EXPECT(all.size() == 3 * line);
  auto pick = [&](std::vector<int> indices) {
    std::string lines;
    for (int index : indices) lines += all.substr(index * line, line);
    return lines;
  };
  EXPECT(list("HIPZE_DEVICE=' CPU:2 , level_zero:cpu:0'") == pick({2, 0}));
  EXPECT(list("HIP_VISIBLE_DEVICES='2, 1,7,0'") == pick({2, 1}));
  EXPECT(list("HIPZE_DEVICE=cpu:1,cpu:2 HIP_VISIBLE_DEVICES=1") == pick({2}));
  EXPECT(list("HIP_VISIBLE_DEVICES=" + all.substr(line, line - 1)) == pick({1}));
  EXPECT(list("HIP_VISIBLE_DEVICES=-1") == "");
  for (const char* filter : {"HIPZE_DEVICE=cpu:3", "HIPZE_DEVICE=toaster"}) {
    Outcome outcome = child("list_devices", three_cpus + filter);
    EXPECT(outcome.count("\n") == 1 && outcome.count(filter) && outcome.count("cpu:2 (") && !outcome.count("GPU-"));
  }
}

CASE(properties_agree_with_attributes_and_with_the_driver_style_calls) {
  hipDeviceProp_t properties;
  OK(hipInit(0));
  OK(hipGetDeviceProperties(&properties, 0));
  EXPECT(properties.warpSize == 32 && attribute(hipDeviceAttributeWarpSize) == 32);
  EXPECT(properties.maxThreadsPerBlock == attribute(hipDeviceAttributeMaxThreadsPerBlock));
  EXPECT(properties.maxGridSize[1] == attribute(hipDeviceAttributeMaxGridDimY));
  EXPECT(properties.multiProcessorCount == attribute(hipDeviceAttributeMultiprocessorCount));
  EXPECT(int(properties.sharedMemPerBlock) == attribute(hipDeviceAttributeMaxSharedMemoryPerBlock));
  EXPECT(properties.arch.hasWarpShuffle && properties.arch.has3dGrid && !properties.arch.hasDynamicParallelism);
  char text[256];
  int major, minor, device = -1, version;
  size_t bytes;
  OK(hipDeviceGetName(text, 4, 0));
  EXPECT(text == std::string(properties.name, 3));
  OK(hipDeviceComputeCapability(&major, &minor, 0));
  OK(hipDeviceTotalMem(&bytes, 0));
  EXPECT(major == properties.major && minor == properties.minor && bytes == properties.totalGlobalMem);
  OK(hipDeviceGetPCIBusId(text, sizeof text, 0));
  OK(hipDeviceGetByPCIBusId(&device, text));
  EXPECT(device == 0);
  OK(hipChooseDevice(&(device = -1), &properties));
  EXPECT(device == 0);
  OK(hipChooseDeviceR0600(&(device = -1), &properties));
  OK(hipDeviceGet(&major, device));
  EXPECT(major == 0);
  struct { char name[256]; size_t totalGlobalMem; char rest[528]; } old;
  OK(hipGetDevicePropertiesR0000(&old, 0));
  OK(hipChooseDeviceR0000(&(device = -1), &old));
  EXPECT(old.totalGlobalMem == bytes && device == 0);
  OK(hipRuntimeGetVersion(&version));
  EXPECT(version == HIP_VERSION);
  OK(hipDriverGetVersion(&(version = 0)));
  EXPECT(version == HIP_VERSION);

  FAILS(hipInit(1), hipErrorInvalidValue);
  FAILS(hipDeviceGet(&device, 99), hipErrorInvalidDevice);
  FAILS(hipGetDeviceProperties(&properties, -1), hipErrorInvalidDevice);
  FAILS(hipDeviceGetAttribute(&device, hipDeviceAttributeVendorSpecificBegin, 0), hipErrorInvalidValue);
  FAILS(hipDeviceGetPCIBusId(text, 5, 0), hipErrorInvalidValue);
  FAILS(hipDeviceGetByPCIBusId(&device, "bus"), hipErrorInvalidValue);
}

CASE(settings_are_kept_until_a_reset) {
  unsigned flags;
  size_t bytes;
  hipFuncCache_t cache;
  hipSharedMemConfig banks;
  OK(hipSetDeviceFlags(hipDeviceScheduleBlockingSync | hipDeviceMapHost));
  OK(hipDeviceSetCacheConfig(hipFuncCachePreferL1));
  OK(hipDeviceSetLimit(hipLimitMallocHeapSize, 1 << 20));
  OK(hipDeviceSetSharedMemConfig(hipSharedMemBankSizeEightByte));
  for (bool is_kept : {true, false}) {
    OK(hipGetDeviceFlags(&flags));
    OK(hipDeviceGetCacheConfig(&cache));
    OK(hipDeviceGetLimit(&bytes, hipLimitMallocHeapSize));
    OK(hipDeviceGetSharedMemConfig(&banks));
    EXPECT((flags == hipDeviceScheduleBlockingSync) == is_kept && (cache == hipFuncCachePreferL1) == is_kept);
    EXPECT((bytes == 1 << 20) == is_kept && banks == hipSharedMemBankSizeFourByte);
    OK(hipDeviceReset());
  }
  FAILS(hipSetDeviceFlags(hipDeviceScheduleSpin | hipDeviceScheduleYield), hipErrorInvalidValue);
  FAILS(hipDeviceSetLimit(hipLimitRange, 1), hipErrorInvalidValue);
}

CHILD(work_on_several) {
  int *sums[3], current;
  for (int device : {2, 1, 0}) {
    OK(hipSetDevice(device));
    sums[device] = device_zeros<int>(1);
    for (int i = 0; i <= device; i++) add_variable<<<1, 1>>>(sums[device]);
  }
  // Each device has variables of its own, and each thread a current device of its own.
  OK(hipSetDevice(1));
  std::thread([&] { OK(hipGetDevice(&current)); }).join();
  EXPECT(current == 0 && download(sums[1], 1)[0] == 3);
  OK(hipMemcpyPeer(sums[0], 0, sums[2], 2, 4));
  EXPECT(download(sums[0], 1)[0] == 6);

  // An event carries order from one device to another; their legacy streams do not.
  append<<<1, 1>>>(sums[1], 0);
  hipStream_t on_1 = new_stream();
  hipEvent_t event = new_event();
  OK(hipDeviceSynchronize());
  Gate gate;
  gate.hold(on_1);
  append<<<1, 1, 0, on_1>>>(sums[1], 4);
  OK(hipEventRecord(event, on_1));
  OK(hipSetDevice(0));
  OK(hipDeviceSynchronize());
  FAILS(hipEventRecord(event, nullptr), hipErrorInvalidHandle);
  OK(hipStreamWaitEvent(nullptr, event));
  OK(hipMemcpyPeerAsync(sums[0], 0, sums[1], 1, 4));
  FAILS(hipStreamQuery(nullptr), hipErrorNotReady);
  gate.open();
  EXPECT(download(sums[0], 1)[0] == 304);

  // A reset leaves the other devices alone.
  OK(hipDeviceReset());
  int valid[] = {2, 1};
  OK(hipSetValidDevices(valid, 2));
  OK(hipGetDevice(&current));
  EXPECT(current == 2 && download(sums[2], 1)[0] == 6);

  int digit = 8;
  void *first[] = {&sums[1], &digit}, *second[] = {&sums[2], &digit};
  hipLaunchParams launches[] = {{(void*)append, 1, 1, first, 0, on_1}, {(void*)append, 1, 1, second, 0, new_stream()}};
  OK(hipExtLaunchMultiKernelMultiDevice(launches, 2, 0));
  EXPECT(download(sums[1], 1)[0] == 3048 && download(sums[2], 1)[0] == 68);
  launches[1].stream = on_1;
  FAILS(hipExtLaunchMultiKernelMultiDevice(launches, 2, 0), hipErrorInvalidDevice);
}

CHILD(peer_access) {
  OK(hipSetDevice(2));
  int* log = device_zeros<int>(1);
  OK(hipSetDevice(0));
  int can_access, supported;
  uint32_t link, hops;
  OK(hipDeviceCanAccessPeer(&can_access, 0, 0));
  EXPECT(!can_access);
  OK(hipDeviceCanAccessPeer(&can_access, 0, 2));
  OK(hipDeviceGetP2PAttribute(&supported, hipDevP2PAttrAccessSupported, 0, 2));
  OK(hipExtGetLinkTypeAndHopCount(0, 2, &link, &hops));
  EXPECT(can_access && supported && hops == 1);
  OK(hipDeviceEnablePeerAccess(2, 0));
  FAILS(hipDeviceEnablePeerAccess(2, 0), hipErrorPeerAccessAlreadyEnabled);
  append<<<1, 1>>>(log, 7);
  EXPECT(download(log, 1)[0] == 7);
  OK(hipDeviceDisablePeerAccess(2));
  FAILS(hipDeviceDisablePeerAccess(2), hipErrorPeerAccessNotEnabled);
}

CHILD(contexts) {
  hipCtx_t first, second, found;
  int device, is_active;
  unsigned flags;
  OK(hipDevicePrimaryCtxSetFlags(2, hipDeviceScheduleYield));
  OK(hipDevicePrimaryCtxGetState(2, &flags, &is_active));
  EXPECT(flags == hipDeviceScheduleYield && !is_active);
  OK(hipDevicePrimaryCtxRetain(&second, 2));
  OK(hipDevicePrimaryCtxGetState(2, &flags, &is_active));
  EXPECT(is_active);
  FAILS(hipDevicePrimaryCtxSetFlags(2, 0), hipErrorContextAlreadyInUse);

  OK(hipCtxCreate(&first, 0, 1));
  OK(hipCtxPushCurrent(second));
  OK(hipCtxGetDevice(&device));
  OK(hipCtxGetFlags(&flags));
  EXPECT(device == 2 && flags == hipDeviceScheduleYield);
  int* memory = device_zeros<int>(1);
  OK(hipCtxEnablePeerAccess(first, 0));
  OK(hipCtxDisablePeerAccess(first));
  OK(hipCtxSynchronize());
  OK(hipCtxPopCurrent(&found));
  EXPECT(found == second);
  OK(hipCtxGetCurrent(&found));
  EXPECT(found == first);
  OK(hipPointerGetAttribute(&found, HIP_POINTER_ATTRIBUTE_CONTEXT, memory));
  EXPECT(found == second);

  hipFuncCache_t cache;
  hipSharedMemConfig banks;
  OK(hipCtxSetCacheConfig(hipFuncCachePreferShared));
  OK(hipCtxGetCacheConfig(&cache));
  OK(hipCtxSetSharedMemConfig(hipSharedMemBankSizeDefault));
  OK(hipCtxGetSharedMemConfig(&banks));
  EXPECT(cache == hipFuncCachePreferShared && banks == hipSharedMemBankSizeFourByte);

  OK(hipCtxSetCurrent(second));
  OK(hipCtxDestroy(second));
  FAILS(hipCtxPopCurrent(&found), hipErrorInvalidContext);
  FAILS(hipCtxPushCurrent((hipCtx_t)&found), hipErrorInvalidContext);
  OK(hipDevicePrimaryCtxRelease(2));
  OK(hipDevicePrimaryCtxReset(2));
  FAILS(hipFree(memory), hipErrorInvalidValue);
}

CASE(several_devices_work_in_one_process) { child("work_on_several", with_devices(3)); }
CASE(peers_reach_each_other) { child("peer_access", three_cpus); }
CASE(contexts_stand_for_devices) { child("contexts", three_cpus); }

CHILD(emulation_on) { EXPECT(std::string("1") == (getenv("NEO_FP64_EMULATION") ?: "")); }
CHILD(emulation_off) { EXPECT(std::string("0") == (getenv("NEO_FP64_EMULATION") ?: "")); }

CASE(intel_is_asked_to_emulate_fp64_unless_the_user_says_no) {
  child("emulation_on", "-u NEO_FP64_EMULATION ");
  child("emulation_off", "NEO_FP64_EMULATION=0 ");
}

CHILD(wall_clock_rate) {
  int khz = 0;
  int top_khz = 0;
  OK(hipDeviceGetAttribute(&khz, hipDeviceAttributeWallClockRate, 0));
  OK(hipDeviceGetAttribute(&top_khz, hipDeviceAttributeClockRate, 0));
  EXPECT(khz == (std::getenv("HIPZE_DRIVER_LIKE") ? top_khz : 1000000));
}

CASE(a_wall_clock_that_is_not_steady_says_so) {
  child("wall_clock_rate", "-u HIPZE_DRIVER_LIKE HIPZE_DEVICE=cpu");
  EXPECT(child("wall_clock_rate", "HIPZE_DRIVER_LIKE=b580 HIPZE_DEVICE=cpu").count("no steady rate") == 1);
}

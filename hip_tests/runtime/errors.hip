// Bad handles, launches and binaries, and faults in kernels.
#include <dlfcn.h>

#include <cassert>

#include "cases.h"

__global__ void store(int* cell) { *cell = 1; }
__global__ void __launch_bounds__(64) bounded() {}
__global__ void fail(int value) { assert(value == 0); }
__global__ void halve(double* value) { *value /= 3; }
__global__ void print_third(int value) { printf("%.3f %g\n", value / 3.f, float(__bf16(value))); }
__global__ void count_on_host(int* cell) { atomicAdd_system(cell, 1); }

extern "C" void** __hipRegisterFatBinary(const void*);
extern "C" void __hipRegisterFunction(void**, const void*, char*, const char*, unsigned, void*, void*, void*, void*,
                                      int*);

CASE(null_and_stale_handles_are_refused) {
  hipStream_t stream = new_stream();
  hipEvent_t event = new_event();
  int *memory = device_zeros<int>(4), value;
  OK(hipStreamDestroy(stream));
  OK(hipEventDestroy(event));
  OK(hipFree(memory));
  // These take the old ones' places in the tables.
  hipStream_t live_stream = new_stream();
  hipEvent_t live_event = new_event();
  FAILS(hipStreamDestroy(stream), hipErrorContextIsDestroyed);
  FAILS(hipStreamSynchronize(stream), hipErrorContextIsDestroyed);
  FAILS(hipStreamSynchronize((hipStream_t)live_event), hipErrorContextIsDestroyed);
  FAILS(hipStreamSynchronize((hipStream_t)&value), hipErrorContextIsDestroyed);
  FAILS(hipEventRecord(live_event, stream), hipErrorContextIsDestroyed);
  FAILS(hipStreamDestroy(nullptr), hipErrorInvalidHandle);
  FAILS(hipEventRecord(event, live_stream), hipErrorInvalidHandle);
  FAILS(hipStreamWaitEvent(live_stream, nullptr), hipErrorInvalidHandle);
  FAILS(hipEventDestroy(event), hipErrorContextIsDestroyed);
  FAILS(hipFree(memory), hipErrorInvalidValue);
  FAILS(hipMemcpy(&value, memory, 4, hipMemcpyDeviceToHost), hipErrorInvalidValue);
  FAILS(hipMemset(memory, 0, 4), hipErrorInvalidValue);
  FAILS(hipModuleUnload(nullptr), hipErrorInvalidHandle);
  FAILS(hipGraphLaunch(nullptr, nullptr), hipErrorInvalidValue);
  FAILS(hipStreamCreate(nullptr), hipErrorInvalidValue);
  FAILS(hipEventCreateWithFlags(&event, 0x100), hipErrorInvalidValue);
  FAILS(hipLaunchHostFunc(nullptr, nullptr, nullptr), hipErrorInvalidValue);
}

CHILD(bad_launches) {
  int* cell = device_zeros<int>(1);
  void* arguments[] = {&cell};
  auto launch = [&](dim3 grid, dim3 block, size_t shared = 0) {
    return hipLaunchKernel((void*)store, grid, block, arguments, shared);
  };
  // The first round meets a kernel that is not built yet, and the second a warm one.
  for (int round = 0; round < 2; round++) {
    FAILS(launch(0, 1), hipErrorInvalidValue);
    FAILS(launch(1, dim3(1, 0, 1)), hipErrorInvalidValue);
    FAILS(launch(1, 1025), hipErrorInvalidConfiguration);
    FAILS(launch(1, dim3(32, 32, 2)), hipErrorInvalidConfiguration);
    FAILS(launch(1 << 23, 1024), hipErrorInvalidConfiguration);
    FAILS(launch(1, 1, attribute(hipDeviceAttributeMaxSharedMemoryPerBlock) + 1), hipErrorInvalidValue);
    FAILS(hipLaunchKernel((void*)store, 1, 1, nullptr), hipErrorInvalidValue);
    EXPECT(download(cell, 1)[0] == round);
    OK(launch(1, 1));
  }
  FAILS(hipLaunchKernel(nullptr, 1, 1, arguments), hipErrorInvalidDeviceFunction);
  FAILS(hipLaunchKernel(arguments, 1, 1, arguments), hipErrorInvalidDeviceFunction);
  FAILS(hipLaunchKernel((void*)bounded, 1, 65, nullptr), hipErrorLaunchFailure);
  OK(hipLaunchKernel((void*)bounded, 1, 64, nullptr));
}

CASE(bad_launches_are_refused) {
  Outcome outcome = child("bad_launches");
  EXPECT(outcome.count("bounded") == 1 && outcome.count("launch bounds allow 64") == 1);
}

static void launch_from(const std::string& image, hipError_t expected, unsigned magic = 0x48495046) {
  struct Wrapper { unsigned magic, version; const void *image, *unused; };
  char* stub = new char;
  void** module = __hipRegisterFatBinary(new Wrapper{magic, 1, (new std::string(image))->data(), nullptr});
  __hipRegisterFunction(module, stub, stub, "kernel", -1, nullptr, nullptr, nullptr, nullptr, nullptr);
  for (int attempt = 0; attempt < 2; attempt++) FAILS(hipLaunchKernel(stub, 1, 1, nullptr), expected);
}

// An offload bundle with one entry.
static std::string bundle(const std::string& id, uint64_t size) {
  const uint64_t fields[] = {1, 128, size, id.size()};
  std::string image = "__CLANG_OFFLOAD_BUNDLE__" + std::string((const char*)fields, sizeof fields) + id;
  image.resize(256, 'x');
  return image;
}

CHILD(bad_wrapper) { launch_from(bundle("", 0), hipErrorInvalidImage, 7); }
CHILD(bad_size) {
  launch_from(bundle("hip-spirv64-unknown-unknown-unknown-generic", 1ull << 62), hipErrorInvalidImage);
}
CHILD(bad_module) { launch_from(bundle("hip-spirv64-unknown-unknown-unknown-generic", 64), hipErrorInvalidImage); }
CHILD(wrong_target) { launch_from(bundle("hipv4-amdgcn-amd-amdhsa--gfx803", 64), hipErrorNoBinaryForGpu); }

CASE(an_unusable_binary_is_named_once) {
  const std::pair<const char*, const char*> causes[] = {
      {"bad_wrapper", "damaged"}, {"bad_size", "damaged"}, {"bad_module", "damaged"}, {"wrong_target", "gfx803"}};
  for (auto [name, cause] : causes) {
    Outcome outcome = child(name, "HIPZE_DEVICE=cpu");
    EXPECT(outcome.count("\n") == 1 && outcome.count(cause) >= 1);
  }
}

// It lacks a barrier before the store, which a GPU forgives since its warps leave the last one together.
__global__ void read_then_overwrite(int* out) {
  __shared__ int cells[384];
  const int id = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  cells[id] = 49;
  __syncthreads();
  const int seen = cells[id / 2];
  cells[id] = seen / 7;
  __syncthreads();
  out[(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] = seen + cells[0];
}

// Here the stores wait for global memory, so on a GPU they follow every warp's loads of any cell.
__global__ void read_then_refill(int* numbers, int stride) {
  __shared__ int cells[256];
  const int id = threadIdx.x;
  int sum = 0;
  cells[id] = 1;
  for (int round = 0; round < 3; round++) {
    __syncthreads();
    sum += cells[(id + 32) % 256] + cells[(id + 224) % 256];
    for (int at = id; at < 256; at += stride) cells[at] = numbers[at] + sum;
  }
  numbers[id] = sum;
}

// The same, with the load where AMD's compiler puts it.
__global__ void fetch_read_then_refill(int* numbers) {
  __shared__ int cells[256];
  const int id = threadIdx.x;
  cells[id] = 1;
  __syncthreads();
  const int next = numbers[id];
  const int sum = cells[(id + 32) % 256] + cells[(id + 224) % 256];
  cells[id] = next;
  __syncthreads();
  numbers[id] = sum + cells[255 - id];
}

CHILD(late_store) {
  int* numbers = device_zeros<int>(256);
  read_then_refill<<<1, 256>>>(numbers, 256);
  fetch_read_then_refill<<<1, 256>>>(numbers);
  EXPECT(download(numbers, 256) == std::vector<int>(256, 18 + 2));
  for (dim3 block : {dim3(64, 3, 2), dim3(8, 16, 3)}) {
    int* out = device_zeros<int>(384);
    read_then_overwrite<<<1, block>>>(out);
    EXPECT(download(out, 384) == std::vector<int>(384, 56));
  }
}

CASE(the_cpu_lets_all_warps_read_before_lower_ones_overwrite) { child("late_store", "HIPZE_DEVICE=cpu"); }

__global__ void read_shared_at(int* out, int index) {
  extern __shared__ int cells[];
  cells[threadIdx.x] = 7;
  __syncthreads();
  *out = cells[index] + cells[0];
}

CHILD(far_read) {
  int* out = device_zeros<int>(1);
  read_shared_at<<<1, 1, sizeof(int)>>>(out, 250000);
  EXPECT(download(out, 1)[0] == 7);
}

CASE(the_cpu_reads_zero_past_shared_memory) { child("far_read", "HIPZE_DEVICE=cpu"); }

CHILD(missing_features) {
  for (int attempt = 0; attempt < 2; attempt++) {
    halve<<<1, 1>>>(device_zeros<double>(1));
    FAILS(hipGetLastError(), hipErrorNoBinaryForGpu);
    count_on_host<<<1, 1>>>(pinned<int>());
    FAILS(hipGetLastError(), hipErrorNoBinaryForGpu);
  }
  int* cell = device_zeros<int>(1);
  print_third<<<1, 1>>>(259);
  store<<<1, 1>>>(cell);
  EXPECT(download(cell, 1)[0] == 1);
}

CASE(a_missing_feature_is_named_with_its_kernel) {
  Outcome outcome = child("missing_features", "HIPZE_DEVICE=cpu HIPZE_DRIVER_WITHOUT=fp64,host-atomics");
  EXPECT(outcome.count("halvePd needs double precision") == 1 && outcome.count("hostPi needs atomics on host") == 1);
  EXPECT(outcome.count("86.333 260\n") == 1);
}

static void expect_fault(hipError_t error, void (*launch)(hipStream_t)) {
  static std::atomic<hipError_t> seen;
  static std::atomic<bool> has_run;
  int* cell = device_zeros<int>(1);
  hipStream_t stream = new_stream();
  Gate gate;
  gate.hold(stream);
  launch(stream);
  OK(hipLaunchHostFunc(stream, [](void*) { has_run = true; }, nullptr));
  OK(hipStreamAddCallback(stream, [](hipStream_t, hipError_t status, void*) { seen = status; }, nullptr, 0));
  gate.open();
  FAILS(hipStreamSynchronize(stream), error);
  OK(hipzeDrainHostWork());
  EXPECT(seen == error && !has_run);
  FAILS(hipMemsetAsync(cell, 0, 4), error);
  FAILS(hipDeviceSynchronize(), error);
  OK(hipFree(cell));
  OK(hipDeviceReset());
  cell = device_zeros<int>(1);
  store<<<1, 1>>>(cell);
  EXPECT(download(cell, 1)[0] == 1);
}

CHILD(failed_assertion) { expect_fault(hipErrorAssert, [](hipStream_t stream) { fail<<<1, 1, 0, stream>>>(1); }); }
CHILD(bad_address) {
  expect_fault(hipErrorIllegalAddress, [](hipStream_t stream) { store<<<1, 1, 0, stream>>>(nullptr); });
}

CASE(a_fault_reaches_callbacks_and_stays_until_a_reset) {
  EXPECT(child("failed_assertion").count("value == 0") == 1);
  EXPECT(child("bad_address", "HIPZE_DEVICE=cpu").count("store") == 1);
}

CASE(a_failed_assertion_can_end_the_process) {
  EXPECT(child("failed_assertion", "HIP_SKIP_ABORT_ON_GPU_ERROR=0", 128 + SIGABRT).count("value == 0") == 1);
}

// The kernel that was to write the value has failed.
static void expect_fault_after_value_wait(hipError_t error, void (*launch)(hipStream_t)) {
  hipStream_t waiter = new_stream(hipStreamNonBlocking), writer = new_stream(hipStreamNonBlocking);
  Gate gate;
  gate.hold(writer);
  launch(writer);
  OK(hipStreamWaitValue32(waiter, pinned<int>(), 1, hipStreamWaitValueEq));
  gate.open();
  FAILS(hipStreamSynchronize(waiter), error);
  OK(hipDeviceReset());
}

CHILD(failed_assertion_of_a_writer) {
  expect_fault_after_value_wait(hipErrorAssert, [](hipStream_t stream) { fail<<<1, 1, 0, stream>>>(1); });
}
CHILD(bad_address_of_a_writer) {
  expect_fault_after_value_wait(hipErrorIllegalAddress, [](hipStream_t stream) { store<<<1, 1, 0, stream>>>(nullptr); });
}

CHILD(failed_assertion_beside_a_waiter) {
  OK(hipSetDevice(1));
  const hipStream_t waiter = new_stream(hipStreamNonBlocking);
  int* value = pinned<int>();
  OK(hipStreamWaitValue32(waiter, value, 1, hipStreamWaitValueEq));
  OK(hipSetDevice(0));
  fail<<<1, 1>>>(1);
  FAILS(hipDeviceSynchronize(), hipErrorAssert);
  OK(hipSetDevice(1));
  usleep(50'000);
  FAILS(hipStreamQuery(waiter), hipErrorNotReady);
  __atomic_store_n(value, 1, __ATOMIC_RELEASE);
  OK(hipStreamSynchronize(waiter));
}

CASE(a_fault_leaves_the_waits_of_other_devices) {
  child("failed_assertion_beside_a_waiter", "HIPZE_DEVICE=cpu HIPZE_CPU_DEVICES=2");
}

CASE(a_fault_ends_a_wait_for_a_value) {
  child("failed_assertion_of_a_writer", "-u HIPZE_DRIVER_API HIPZE_DEVICE=cpu HIPZE_DRIVER_LIKE=b580");
  child("failed_assertion_of_a_writer");
  child("bad_address_of_a_writer", "HIPZE_DEVICE=cpu");
}

CASE(the_last_error_follows_each_sonames_rule) {
  int (*get_7)(), (*peek_7)(), count;
  OK(hipGetProcAddress("hipGetLastError", (void**)&get_7, 700, 0, nullptr));
  OK(hipGetProcAddress("hipPeekAtLastError", (void**)&peek_7, 700, 0, nullptr));
  (void)hipSetDevice(-1);
  std::thread([] { OK(hipGetLastError()); }).join();
  FAILS(hipPeekAtLastError(), hipErrorInvalidDevice);
  FAILS(hipGetLastError(), hipErrorInvalidDevice);
  OK(hipGetLastError());
  (void)hipSetDevice(-1);
  OK(hipGetDeviceCount(&count));
  OK(hipExtGetLastError());
  EXPECT(peek_7() == hipErrorInvalidDevice && get_7() == hipErrorInvalidDevice && get_7() == hipSuccess);
}

CASE(errors_have_names_and_texts) {
  const char *name, *text;
  OK(hipDrvGetErrorName(hipErrorOutOfMemory, &name));
  OK(hipDrvGetErrorString(hipErrorOutOfMemory, &text));
  EXPECT(name == std::string("hipErrorOutOfMemory") && text == std::string("out of memory"));
  EXPECT(hipGetErrorName(hipSuccess) == std::string("hipSuccess"));
  EXPECT(hipGetErrorString(hipError_t(998)) == std::string("unknown error"));
  FAILS(hipDrvGetErrorName(hipError_t(998), &name), hipErrorInvalidValue);
}

CASE(functions_are_found_by_name) {
  void* function;
  hipDriverProcAddressQueryResult status;
  OK(hipGetProcAddress("hipGetDeviceProperties", &function, 603, 0, &status));
  EXPECT(function == dlsym(RTLD_DEFAULT, "hipGetDevicePropertiesR0600") && status == HIP_GET_PROC_ADDRESS_SUCCESS);
  FAILS(hipGetProcAddress("hipMakeCoffee", &function, 603, 0, &status), hipErrorInvalidValue);
  EXPECT(!function && status == HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  OK(hipGetProcAddress_spt("hipMemcpy", &function, 603, hipEnableDefault, &status));
  EXPECT(function == (void*)hipMemcpy_spt);

  hipDriverEntryPointQueryResult result;
  OK(hipGetDriverEntryPoint("hipMemcpy", &function, hipEnablePerThreadDefaultStream, &result));
  EXPECT(function == (void*)hipMemcpy_spt && result == hipDriverEntryPointSuccess);
  OK(hipGetDriverEntryPoint_spt("hipMemcpy", &function, hipEnableLegacyStream, &result));
  EXPECT(function == (void*)hipMemcpy);
  OK(hipGetDriverEntryPoint("hipMakeCoffee", &function, hipEnableDefault, &result));
  EXPECT(!function && result == hipDriverEntryPointSymbolNotFound);
  EXPECT(hipApiName(1) == std::string("__hipPopCallConfiguration"));
}

CHILD(refused) {
  for (int attempt = 0; attempt < 2; attempt++) FAILS(hipProfilerStart(), hipErrorNotSupported);
  FAILS(hipGetLastError(), hipErrorNotSupported);
  for (int attempt = 0; attempt < 2; attempt++) {
    hipExternalSemaphore_t semaphore = nullptr;
    hipExternalSemaphoreWaitParams parameters{};
    FAILS(hipWaitExternalSemaphoresAsync(&semaphore, &parameters, 1, nullptr), hipErrorNotSupported);
  }
  FAILS(hipWaitExternalSemaphoresAsync(nullptr, nullptr, 1, nullptr), hipErrorInvalidValue);
}

CASE(a_function_that_is_not_offered_says_so_once) {
  const Outcome outcome = child("refused");
  EXPECT(outcome.count("hipProfilerStart is not supported") == 1);
  EXPECT(outcome.count("hipWaitExternalSemaphoresAsync is not supported") == 1);
}

CASE(the_library_passes_hiprtc_calls_on) {
  int (*version)(int*, int*), major = 0, minor;
  OK(hipGetProcAddress("hiprtcVersion", (void**)&version, 502, 0, nullptr));
  EXPECT(version(&major, &minor) == 0 && major > 0);
}

CHILD(printing_under_a_lock) {
  for (FILE* stream : {stdout, stderr}) {
    flockfile(stream);
    print_third<<<1, 1>>>(259);
    // The runtime's thread finds the output first.
    std::this_thread::sleep_for(std::chrono::milliseconds(80));
    OK(hipDeviceSynchronize());
    funlockfile(stream);
  }
}

CASE(a_thread_may_lock_the_standard_streams_while_it_waits) {
  EXPECT(child("printing_under_a_lock").count("86.333") == 2);
}

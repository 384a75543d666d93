// Resets and the end of the process. TEARDOWN_RUNS=N repeats each child N times.
#include <dlfcn.h>

#include "cases.h"

__device__ int counter = 40;
__global__ void count(int* result) { *result = ++counter; }
__global__ void speak() { printf("the kernel ran\n"); }

static void say(void* text) { std::puts(static_cast<const char*>(text)); }

static void repeat(const char* name, std::vector<const char*> lines = {}, int status = 0) {
  const char* runs = std::getenv("TEARDOWN_RUNS");
  for (int run = 0; run < (runs ? std::atoi(runs) : 3); run++) {
    Outcome outcome = child(name, "", status);
    for (const char* line : lines) EXPECT(outcome.count(line) == 1);
  }
}

CHILD(pending_at_exit) {
  hipStream_t stream = new_stream(hipStreamNonBlocking), destroyed = new_stream();
  static Gate gate;
  speak<<<1, 1, 0, stream>>>();
  gate.hold(destroyed);
  OK(hipLaunchHostFunc(destroyed, say, (void*)"the destroyed stream finished"));
  OK(hipStreamDestroy(destroyed));
  OK(hipLaunchHostFunc(nullptr, say, (void*)"the last callback ran"));
  // This handler is newer than the runtime's, so it runs first.
  std::atexit([] { gate.open(); });
}

CASE(work_and_callbacks_finish_at_exit) {
  repeat("pending_at_exit", {"the kernel ran", "the destroyed stream finished", "the last callback ran"});
}

// The host writes one of the values late, and nothing writes the other.
CHILD(waiting_at_exit) {
  unsigned *late = pinned<unsigned>(), *never = device_zeros<unsigned>(1);
  hipStream_t first = new_stream(hipStreamNonBlocking), second = new_stream(hipStreamNonBlocking);
  OK(hipStreamWaitValue32(first, late, 1, hipStreamWaitValueEq));
  OK(hipLaunchHostFunc(first, say, (void*)"the late value came"));
  OK(hipStreamWaitValue32(second, never, 1, hipStreamWaitValueEq));
  OK(hipLaunchHostFunc(second, say, (void*)"the missing value came"));
  std::thread([=] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    __atomic_store_n(late, 1, __ATOMIC_RELEASE);
  }).detach();
}

CHILD(library_waiting_at_exit) {
  int* cells = pinned<int>(2);
  auto launch = (void (*)(int*, hipStream_t))dlsym(dlopen(beside_program("libplugin.so").c_str(), RTLD_NOW), "launch_count");
  launch(cells, nullptr);
  OK(hipStreamWaitValue32(nullptr, cells + 1, 1, hipStreamWaitValueEq));
  launch(cells, nullptr);
}

// The value comes after more than the runtime's patience. The default stream's work stands behind a wait that never ends.
CHILD(producing_at_exit) {
  unsigned* cells = pinned<unsigned>(2);
  hipStream_t producer = new_stream(hipStreamNonBlocking), consumer = new_stream();
  OK(hipStreamWaitValue32(consumer, cells, 1, hipStreamWaitValueEq));
  OK(hipLaunchHostFunc(consumer, say, (void*)"the slow value came"));
  OK(hipStreamWaitValue32(consumer, cells + 1, 1, hipStreamWaitValueEq));
  OK(hipLaunchHostFunc(nullptr, say, (void*)"the missing value came"));
  OK(hipLaunchHostFunc(producer, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(3500)); }, nullptr));
  OK(hipStreamWriteValue32(producer, cells, 1, 0));
}

CHILD(resetting_at_exit) {
  OK(hipStreamWaitValue32(new_stream(), device_zeros<unsigned>(1), 1, hipStreamWaitValueEq));
  std::thread([] { (void)hipDeviceReset(); }).detach();
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
}

CASE(exit_gives_up_on_a_value_that_never_comes) {
  SKIP_UNLESS(std::getenv("HIPZE_TEST_ALL") || !std::getenv("HIPZE_DRIVER_STRICT"), "it takes seconds");
  std::thread other([] { EXPECT(child("library_waiting_at_exit").count("was not met") == 1); });
  std::thread resetting([] { EXPECT(child("resetting_at_exit", "HIPZE_DEVICE=cpu HIPZE_DRIVER_LIKE=a770").count("was not met") == 1); });
  std::thread producing([] {
    const Outcome slow = child("producing_at_exit");
    EXPECT(slow.count("the slow value came") == 1 && slow.count("was not met") == 1 && !slow.count("missing"));
  });
  const Outcome outcome = child("waiting_at_exit");
  EXPECT(outcome.count("the late value came") == 1 && outcome.count("was not met") == 1 && !outcome.count("missing"));
  other.join(), resetting.join(), producing.join();
}

// It is made before the runtime starts, so it is destroyed after the runtime has ended.
static struct Late {
  int *device = nullptr, *host = nullptr;
  hipStream_t stream = nullptr;
  hipEvent_t event = nullptr;
  ~Late() {
    if (!device) return;
    int ordinal, value;
    EXPECT(*host == 41);
    FAILS(hipMemcpy(&value, device, 4, hipMemcpyDeviceToHost), hipErrorDeinitialized);
    FAILS(hipMalloc(&device, 4), hipErrorDeinitialized);
    count<<<1, 1, 0, stream>>>(device);
    FAILS(hipGetLastError(), hipErrorDeinitialized);
    OK(hipGetDevice(&ordinal));
    OK(hipSetDevice(ordinal));
    OK(hipStreamSynchronize(stream));
    OK(hipStreamDestroy(stream));
    OK(hipEventDestroy(event));
    OK(hipFree(device));
    OK(hipHostFree(host));
    std::puts("the late destructor finished");
  }
} late;

struct Early {
  int* cell = device_zeros<int>(1);
  ~Early() {
    count<<<1, 1, 0, hipStreamPerThread>>>(cell);
    EXPECT(download(cell, 1)[0] > 40);
    OK(hipFree(cell));
    std::puts(gettid() == getpid() ? "a destructor used the device" : "a thread's destructor used the device");
  }
};

CHILD(destructors) {
  late.device = device_zeros<int>(1), late.host = pinned<int>(), late.stream = new_stream(), late.event = new_event();
  count<<<1, 1, 0, late.stream>>>(late.host);
  OK(hipDeviceSynchronize());
  static Early early;
  std::thread([] {
    thread_local Early own;
    count<<<1, 1, 0, hipStreamPerThread>>>(own.cell);
  }).join();
}

CASE(destructors_may_call_the_runtime) {
  repeat("destructors", {"the late destructor finished", "hipMemcpy was called at exit", "a destructor used",
                         "a thread's destructor used"});
}

// Uses the runtime until it is told to stop. Any error is allowed, since resets and exit take its objects away.
static void churn(const std::atomic<bool>* is_over, std::atomic<int>* rounds) {
  while (!*is_over) {
    hipStream_t stream = nullptr;
    hipEvent_t event = nullptr;
    int* memory = nullptr;
    (void)hipStreamCreate(&stream);
    (void)hipEventCreate(&event);
    (void)hipMalloc(&memory, 256);
    (void)hipMemsetAsync(memory, 0, 256, hipStreamPerThread);
    (void)hipLaunchHostFunc(hipStreamPerThread, [](void*) {}, nullptr);
    (void)hipEventRecord(event, hipStreamPerThread);
    (void)hipStreamWaitEvent(stream, event);
    (void)hipEventRecord(event, nullptr);
    (void)hipStreamSynchronize(stream);
    (void)hipEventDestroy(event);
    (void)hipStreamDestroy(stream);
    ++*rounds;
  }
}

CHILD(exit_under_threads) {
  static std::atomic<bool> never;
  static std::atomic<int> rounds;
  for (int i = 0; i < 3; i++) std::thread(churn, &never, &rounds).detach();
  await([] { return rounds > 10; });
}

CASE(the_process_ends_while_threads_call) { repeat("exit_under_threads"); }

CHILD(reset_under_threads) {
  std::atomic<bool> is_over{false};
  std::atomic<int> rounds{0};
  std::vector<std::thread> threads;
  for (int i = 0; i < 3; i++) {
    threads.emplace_back([&] {
      churn(&is_over, &rounds);
      int* cell = device_zeros<int>(1);
      count<<<1, 1, 0, hipStreamPerThread>>>(cell);
      OK(hipStreamSynchronize(hipStreamPerThread));
    });
  }
  for (int reset = 0; reset < 5; reset++) {
    int before = rounds;
    await([&] { return rounds > before + 2; });
    OK(hipDeviceReset());
  }
  is_over = true;
  for (std::thread& thread : threads) thread.join();
}

CASE(a_reset_spares_threads_with_streams_of_their_own) { repeat("reset_under_threads"); }

CASE(a_reset_finishes_work_and_then_forgets_everything) {
  int* cell = device_zeros<int>(1);
  hipStream_t stream = new_stream(hipStreamNonBlocking);
  hipEvent_t event = new_event();
  static std::atomic<bool> has_run;
  count<<<1, 1, 0, stream>>>(cell);
  OK(hipLaunchHostFunc(stream, [](void*) { has_run = true; }, nullptr));
  OK(hipDeviceReset());
  EXPECT(has_run);
  FAILS(hipStreamQuery(stream), hipErrorContextIsDestroyed);
  FAILS(hipEventQuery(event), hipErrorInvalidHandle);
  FAILS(hipFree(cell), hipErrorInvalidValue);
  cell = device_zeros<int>(1);
  count<<<1, 1>>>(cell);
  EXPECT(download(cell, 1)[0] == 41);
}

CHILD(reset_with_each_kind_of_object) {
  const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  hipArray_t array;
  hipMipmappedArray_t mipmaps;
  OK(hipMallocArray(&array, &format, 8, 8));
  OK(hipMallocMipmappedArray(&mipmaps, &format, make_hipExtent(8, 8, 0), 2));

  hipResourceDesc resource{};
  resource.resType = hipResourceTypeArray, resource.res.array.array = array;
  const hipTextureDesc sampling{};
  hipTextureObject_t texture;
  OK(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));

  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned, properties.location.type = hipMemLocationTypeDevice;
  size_t page;
  hipMemGenericAllocationHandle_t physical;
  void *reserved, *pooled, *managed, *of_graph;
  OK(hipMemGetAllocationGranularity(&page, &properties, hipMemAllocationGranularityMinimum));
  OK(hipMemCreate(&physical, page, &properties, 0));
  OK(hipMemAddressReserve(&reserved, page, 0, nullptr, 0));
  OK(hipMemMap(reserved, page, 0, physical, 0));

  hipStream_t stream = new_stream();
  hipMemPool_t pool;
  OK(hipDeviceGetDefaultMemPool(&pool, 0));
  OK(hipMallocAsync(&pooled, 256, stream));
  OK(hipMallocManaged(&managed, 256));
  int* host = pinned<int>();
  count<<<1, 1, 0, stream>>>(host);
  OK(hipEventRecord(new_event(), stream));

  hipGraph_t graph;
  hipGraphExec_t executable;
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  OK(hipMallocAsync(&of_graph, 256, stream));
  OK(hipStreamEndCapture(stream, &graph));
  OK(hipGraphInstantiateWithFlags(&executable, graph, 0));
  OK(hipGraphLaunch(executable, stream));
  OK(hipGraphExecDestroy(executable));
  OK(hipGraphDestroy(graph));

  OK(hipDeviceReset());
  hipChannelFormatDesc found;
  FAILS(hipGetChannelDesc(&found, array), hipErrorInvalidHandle);
  FAILS(hipGetMipmappedArrayLevel(&array, mipmaps, 0), hipErrorInvalidHandle);
  FAILS(hipGetTextureObjectResourceDesc(&resource, texture), hipErrorInvalidValue);
  FAILS(hipMemRelease(physical), hipErrorInvalidValue);
  FAILS(hipMemAddressFree(reserved, page), hipErrorInvalidValue);
  FAILS(hipMemPoolTrimTo(pool, 0), hipErrorInvalidValue);
  for (void* memory : {pooled, managed, of_graph}) FAILS(hipFree(memory), hipErrorInvalidValue);
  FAILS(hipHostFree(host), hipErrorInvalidValue);
  OK(hipzeDrainHostWork());
  for (const char* kind : {"live_allocations", "live_physical", "live_modules"}) EXPECT(driver_counter(kind) <= 0);
}

CASE(a_reset_releases_each_kind_of_object) { child("reset_with_each_kind_of_object"); }

CHILD(graph_after_a_reset) {
  hipStream_t stream = new_stream();
  hipGraph_t graph;
  hipGraphExec_t executable;
  int* cell;
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  OK(hipMallocAsync(&cell, 1 << 20, stream));
  count<<<1, 1, 0, stream>>>(cell);
  OK(hipStreamEndCapture(stream, &graph));
  OK(hipGraphInstantiateWithFlags(&executable, graph, hipGraphInstantiateFlagAutoFreeOnLaunch));
  OK(hipGraphLaunch(executable, stream));

  OK(hipDeviceReset());
  OK(hipzeDrainHostWork());
  for (const char* kind : {"live_allocations", "live_modules"}) EXPECT(driver_counter(kind) <= 0);
  cell = device_zeros<int>(1 << 18);
  FAILS(hipGraphLaunch(executable, nullptr), hipErrorInvalidValue);
  OK(hipGraphExecDestroy(executable));
  OK(hipGraphDestroy(graph));
  EXPECT(download(cell, 1)[0] == 0);
}

CASE(a_reset_frees_the_memory_of_a_graph_that_lives_on) {
  EXPECT(child("graph_after_a_reset").count("a reset has freed") == 1);
}

CASE(a_thread_may_end_with_work_queued) {
  int* cell = device_zeros<int>(1);
  count<<<1, 1>>>(cell);
  int before = download(cell, 1)[0];
  Gate gate;
  std::thread([&] {
    gate.hold(hipStreamPerThread);
    count<<<1, 1, 0, hipStreamPerThread>>>(cell);
  }).join();
  FAILS(hipStreamQuery(nullptr), hipErrorNotReady);
  gate.open();
  EXPECT(download(cell, 1)[0] == before + 1);
}

CHILD(close_library) {
  int* result = pinned<int>();
  hipStream_t stream = new_stream(hipStreamNonBlocking);
  for (int round = 0; round < 3; round++) {
    void* library = dlopen(beside_program("libplugin.so").c_str(), RTLD_NOW);
    EXPECT(library);
    auto launch = (void (*)(int*, hipStream_t))dlsym(library, "launch_count");
    for (int i = 0; i < 20 + round; i++) launch(result, stream);
    OK(hipGetLastError());
    EXPECT(dlclose(library) == 0);
    // The launches have ended, and the next round has a new variable.
    EXPECT(*result == 20 + round);
  }
  EXPECT(driver_counter("live_modules") <= 0);
}

CASE(a_library_can_be_closed_with_its_kernels_in_flight) { repeat("close_library"); }

CHILD(forked) {
  int* cell = device_zeros<int>(1);
  count<<<1, 1>>>(cell);
  Gate gate;
  gate.hold(nullptr);
  pid_t pid = fork();
  if (pid == 0) std::exit(hipMemset(cell, 0, 4) == hipErrorNotInitialized ? 5 : 6);
  int status;
  EXPECT(waitpid(pid, &status, 0) == pid && WIFEXITED(status) && WEXITSTATUS(status) == 5);
  gate.open();
  EXPECT(download(cell, 1)[0] == 41);
}

CASE(a_forked_child_exits_and_leaves_the_parent_alone) { repeat("forked"); }

static void* companion(const char* library, const char* function) { return dlsym(dlopen(library, RTLD_NOW), function); }

CHILD(forked_after_smi) {
  EXPECT(((int (*)(uint64_t))companion("librocm_smi64.so.7", "rsmi_init"))(0) == 0);
  int status;
  pid_t pid = fork();
  if (pid == 0) std::exit(hipSetDevice(0) == hipErrorNotInitialized && hipSetDevice(0) == hipErrorNotInitialized ? 5 : 6);
  EXPECT(waitpid(pid, &status, 0) == pid && WIFEXITED(status) && WEXITSTATUS(status) == 5);
}

CASE(a_forked_child_is_told_why_it_is_refused) { EXPECT(child("forked_after_smi").count("forked after HIP, HSA or") == 1); }

CHILD(fault_after_lock) {
  int cell, *locked;
  EXPECT(((int (*)())companion("libhsa-runtime64.so.1", "hsa_init"))() == 0);
  const auto lock = (int (*)(void*, size_t, void*, int, int**))companion("libhsa-runtime64.so.1", "hsa_amd_memory_lock");
  EXPECT(lock(&cell, sizeof cell, nullptr, 0, &locked) == 0);
  count<<<1, 1>>>(nullptr);
  FAILS(hipDeviceSynchronize(), hipErrorIllegalAddress);
}

// The CPU reaches all memory even where it says otherwise, so the fault has another cause.
CASE(a_fault_names_locked_memory_that_kernels_cannot_reach) {
  EXPECT(child("fault_after_lock", "HIPZE_DEVICE=cpu HIPZE_DRIVER_STRICT=1").count("use hipHostRegister") == 1);
}

CHILD(exit_in_callback) {
  count<<<1, 1>>>(device_zeros<int>(1));
  OK(hipLaunchHostFunc(nullptr, [](void*) { std::exit(9); }, nullptr));
  OK(hipDeviceSynchronize());
}

CASE(a_host_function_may_exit) { repeat("exit_in_callback", {}, 9); }

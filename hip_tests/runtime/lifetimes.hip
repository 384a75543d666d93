// What the runtime holds for work in flight: when it lets go, and that nothing piles up.
// LIFETIME_OPERATIONS=N sets the size of the long run.
#include <malloc.h>
#include <sys/resource.h>

#include "cases.h"

struct Large { int values[1000]; };
__global__ void take_large(Large large, int* result) { *result = large.values[999]; }
__global__ void empty() {}

// Has the stream keep something until it has got here, and then call `release`.
static hipError_t defer(hipStream_t stream, hipHostFn_t release, void* data) {
  std::pair<hipHostFn_t, void*> action{release, data};
  return hipzeStreamEnqueueNative(stream, [](hipzeNativeTask* task, void* action) {
    std::tie(task->release, task->releaseData) = *static_cast<std::pair<hipHostFn_t, void*>*>(action);
    return hipSuccess;
  }, &action);
}

static void count(void* counter) { ++*static_cast<std::atomic<int>*>(counter); }

CASE(the_pool_releases_without_any_wait) {
  hipStream_t stream = new_stream();
  std::atomic<int> released{0};
  Gate gate;
  gate.hold(stream);
  OK(defer(stream, count, &released));
  FAILS(hipStreamQuery(stream), hipErrorNotReady);
  EXPECT(released == 0);
  gate.open();
  OK(hipzeDrainHostWork());
  EXPECT(released == 1);
}

// Keeps the pool from releasing anything more for a stream, by blocking its thread in a destructor.
struct StuckPool {
  std::atomic<int> state{0};
  explicit StuckPool(hipStream_t stream) {
    OK(defer(stream, [](void* data) {
      auto& state = *static_cast<std::atomic<int>*>(data);
      state = 1;
      await([&] { return state == 2; });
    }, &state));
    await([&] { return state == 1; });
  }
  ~StuckPool() {
    state = 2;
    OK(hipzeDrainHostWork());
  }
};

CASE(an_event_wait_releases_its_own_and_a_stream_wait_the_rest) {
  hipStream_t a = new_stream(), b = new_stream(), idle = new_stream();
  hipEvent_t event = new_event();
  std::atomic<int> of_a{0}, of_b{0}, later{0}, b_has_passed{0};
  Gate gate;
  StuckPool stuck_a(a);
  StuckPool* stuck_b = new StuckPool(b);
  OK(defer(b, count, &of_b));
  OK(hipLaunchHostFunc(b, count, &b_has_passed));
  await([&] { return b_has_passed == 1; });
  OK(defer(a, count, &of_a));
  OK(hipEventRecord(event, a));
  gate.hold(a);
  OK(defer(a, count, &later));

  OK(hipEventSynchronize(event));
  EXPECT(of_a == 1 && of_b == 0 && later == 0);
  OK(hipStreamSynchronize(idle));
  EXPECT(of_b == 1 && later == 0);
  gate.open();
  OK(hipDeviceSynchronize());
  EXPECT(later == 1);
  stuck_a.state = 2;
  delete stuck_b;
}

CASE(a_destructor_may_submit_and_wait) {
  static hipStream_t stream = new_stream();
  static std::atomic<int> released;
  OK(defer(stream, [](void*) {
    OK(defer(stream, count, &released));
    OK(hipLaunchHostFunc(stream, [](void*) {}, nullptr));
    OK(hipDeviceSynchronize());
    released++;
  }, nullptr));
  OK(hipStreamSynchronize(stream));
  OK(hipzeDrainHostWork());
  EXPECT(released == 2);
}

CASE(a_failed_submission_releases_what_it_took) {
  static hipStream_t stream = new_stream();
  static std::atomic<int> released;
  auto destroy_stream = [](hipzeNativeTask* task, void*) {
    task->release = count, task->releaseData = &released;
    return hipStreamDestroy(stream);
  };
  FAILS(hipzeStreamEnqueueNative(stream, destroy_stream, nullptr), hipErrorContextIsDestroyed);
  EXPECT(released == 1);
}

CASE(spilled_arguments_last_until_their_launch) {
  int* results = device_zeros<int>(100);
  hipStream_t stream = new_stream();
  Large large{};
  take_large<<<1, 1, 0, stream>>>(large, results);
  Gate gate;
  gate.hold(stream);
  for (int i = 0; i < 100; i++) large.values[999] = i, take_large<<<1, 1, 0, stream>>>(large, results + i);
  gate.open();
  std::vector<int> found = download(results, 100);
  for (int i = 0; i < 100; i++) EXPECT(found[i] == i);
}

CHILD(idle) {
  empty<<<1, 1>>>();
  OK(hipLaunchHostFunc(nullptr, [](void*) {}, nullptr));
  OK(hipDeviceSynchronize());
  OK(hipzeDrainHostWork());
  rusage before, after;
  getrusage(RUSAGE_SELF, &before);
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  getrusage(RUSAGE_SELF, &after);
  // Each thread may still go to sleep once.
  EXPECT(after.ru_nvcsw - before.ru_nvcsw <= 8 + std::thread::hardware_concurrency());
}

CASE(nothing_polls_while_the_process_is_idle) { child("idle"); }

// Each round is ten operations. The host never calls a wait: it only keeps within sight of the device, through memory.
static void run_without_waiting(long operations) {
  static hipStream_t a = new_stream(), b = new_stream(hipStreamNonBlocking);
  static hipEvent_t event = new_event(0);
  static int* device = device_zeros<int>(1024);
  static std::atomic<int> finished;
  static int submitted;
  static int pageable[256];
  for (long round = 0; round < operations / 10; round++) {
    empty<<<1, 1, 0, a>>>();
    OK(hipMemsetAsync(device, 0, 4, nullptr));
    OK(hipMemcpyAsync(device + 256, pageable, sizeof pageable, hipMemcpyHostToDevice, a));
    OK(hipEventRecord(event, a));
    OK(hipStreamWaitEvent(b, event));
    void* block;
    OK(hipMallocAsync(&block, 1000, b));
    OK(hipFreeAsync(block, b));
    hipStream_t brief = round % 16 ? a : new_stream();
    empty<<<1, 1, 0, brief>>>();
    if (brief != a) OK(hipStreamDestroy(brief));
    OK(hipLaunchHostFunc(b, count, &finished));
    submitted++;
    await([] { return submitted - finished < 50; });
  }
  await([] { return submitted == finished; });
}

CHILD(long_run) {
  const char* size = std::getenv("LIFETIME_OPERATIONS");
  const long operations = size ? std::atol(size) : 100000;
  long heap[2], events[2], allocations[2], lists[2];
  for (int part = 0; part < 2; part++) {
    run_without_waiting(part == 0 ? operations / 10 : operations - operations / 10);
    events[part] = driver_counter("live_events"), allocations[part] = driver_counter("live_allocations");
    lists[part] = driver_counter("live_lists"), heap[part] = mallinfo2().uordblks;
    std::printf("after %ld operations: %ld bytes of heap, %ld events, %ld allocations, %ld lists\n",
                part == 0 ? operations / 10 : operations, heap[part], events[part], allocations[part], lists[part]);
  }
  // Stocks grow to the deepest backlog that the run happens to meet: about 2,000 regular events, each with its memory, if
  // the pool's thread loses the processor for one time slice. A leak of one for each round would be 9,000 or more.
  const long more_events = events[1] - events[0];
  EXPECT(more_events < 4500 && heap[1] < heap[0] + (512 << 10) + 512 * more_events);
  EXPECT(allocations[1] < allocations[0] + 50 && lists[1] <= lists[0]);
}

CASE(memory_and_events_stay_flat_in_a_program_that_never_waits) {
  // Strict mode remembers every destroyed handle.
  std::fputs(child("long_run", "-u HIPZE_DRIVER_STRICT").output.c_str(), stderr);
}

CHILD(warm_launches) {
  int* cell = device_zeros<int>(1);
  hipStream_t stream = new_stream();
  for (int i = 0; i < 20; i++) empty<<<1, 1, 0, new_stream()>>>();
  for (hipStream_t target : {stream, hipStream_t(nullptr)}) {
    OK(hipMemsetAsync(cell, 0, 4, target));
    empty<<<1, 32, 0, target>>>();
    // Counting uses a stream of its own. On a shared engine, that gives the target a marker if it has new work.
    long start = driver_counter("calls");
    empty<<<1, 32, 0, target>>>();
    const long with_one_launch = driver_counter("calls") - start;
    long barriers = driver_counter("zeCommandListAppendBarrier");
    start = driver_counter("calls");
    for (int i = 1; i <= 101; i++) empty<<<i, 32, 0, target>>>();
    long calls = driver_counter("calls") - start - with_one_launch;
    // Old drivers need a barrier between launches.
    EXPECT(calls == 100 || (calls == 200 && driver_counter("zeCommandListAppendBarrier") >= barriers + 100));
  }
}

CASE(a_warm_launch_is_one_call_to_the_driver) {
  SKIP_UNLESS(driver_counter("live_events") >= 0, "only the bundled driver counts calls");
  child("warm_launches", "HIPZE_DRIVER_COUNT=1");
}

CHILD(tidy_program) {
  int *device = device_zeros<int>(1), value = 0;
  hipStream_t stream = new_stream();
  hipEvent_t event = new_event(0);
  Large large{};
  // The checkers have no locks, so this stays below the sizes at which the pool helps, and has no host function.
  for (int round = 0; round < 200; round++) {
    empty<<<1, 1, 0, stream>>>();
    OK(hipEventRecord(event, nullptr));
    OK(hipStreamWaitEvent(stream, event));
    if (round < 10) take_large<<<1, 1>>>(large, device);
    if (round < 10) OK(hipMemcpyAsync(device, &value, 4, hipMemcpyHostToDevice, stream));
    OK(hipDeviceSynchronize());
    if (round != 100) continue;
    OK(hipDeviceReset());
    device = device_zeros<int>(1), stream = new_stream(), event = new_event(0);
  }
}

CASE(the_validation_layer_finds_no_misused_event_and_no_leak) {
  SKIP_UNLESS(std::getenv("ZE_ENABLE_VALIDATION_LAYER"), "the loader's validation layer is off");
  // Its checkers know only regular events, which versions up to 1.7 use.
  for (std::string version : {"1.3", "1.7"}) {
    Outcome run = child("tidy_program",
                        "ZEL_ENABLE_EVENTS_CHECKER=1 ZEL_ENABLE_BASIC_LEAK_CHECKER=1 HIPZE_DRIVER_API=" + version);
    SKIP_UNLESS(run.count("zeContextDestroy"), "this validation layer has no checkers");
    if (run.count("Warning") || run.count("LEAK")) std::fputs(run.output.c_str(), stderr);
    EXPECT(!run.count("Warning") && !run.count("LEAK"));
  }
}

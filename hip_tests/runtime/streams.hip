// Streams: their order, events, values in memory and host functions.
#include <functional>
#include <set>

#include "cases.h"

__global__ void append(int* log, int digit) { *log = *log * 10 + digit; }
__global__ void empty() {}

static void count_call(void* calls) { ++*static_cast<std::atomic<int>*>(calls); }

CASE(every_operation_is_ordered_with_the_legacy_stream) {
  int *device = device_zeros<int>(1024), *host = pinned<int>(1024), *managed;
  OK(hipMallocManaged(&managed, 4096));
  static int pageable[4];
  static std::atomic<int> calls;
  hipEvent_t event = new_event(), reached = new_event();
  hipGraph_t graph;
  hipGraphExec_t empty_graph;
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphInstantiateWithFlags(&empty_graph, graph, 0));
  empty<<<1, 1>>>();
  const std::function<hipError_t(hipStream_t)> operations[] = {
      [&](hipStream_t s) { return empty<<<1, 1, 0, s>>>(), hipGetLastError(); },
      [&](hipStream_t s) { return hipMemcpyAsync(device, host, 64, hipMemcpyDefault, s); },
      [&](hipStream_t s) { return hipMemcpyAsync(device, pageable, 16, hipMemcpyDefault, s); },
      [&](hipStream_t s) { return hipMemcpy2DAsync(host, 64, device, 32, 16, 4, hipMemcpyDefault, s); },
      [&](hipStream_t s) { return hipMemsetAsync(device, 0, 64, s); },
      [&](hipStream_t s) { return hipEventRecord(event, s); },
      [&](hipStream_t s) { return hipStreamWaitEvent(s, reached); },
      [&](hipStream_t s) { return hipLaunchHostFunc(s, count_call, &calls); },
      [&](hipStream_t s) { return hipStreamWriteValue32(s, device, 0, 0); },
      [&](hipStream_t s) { return hipStreamWaitValue32(s, host + 512, 0, hipStreamWaitValueEq); },
      [&](hipStream_t s) { return hipMemPrefetchAsync(managed, 4096, 0, s); },
      [&](hipStream_t s) { return hipGraphLaunch(empty_graph, s); },
  };
  // The operation is all that carries the gate from one blocking stream, through the legacy one, to another.
  hipStream_t first = new_stream(), last = new_stream();
  for (auto& operation : operations) {
    Gate gate;
    gate.hold(first);
    OK(operation(nullptr));
    OK(hipEventRecord(event, last));
    FAILS(hipEventQuery(event), hipErrorNotReady);
    gate.open();
    OK(hipDeviceSynchronize());

    Gate legacy_gate;
    legacy_gate.hold(nullptr);
    OK(operation(last));
    FAILS(hipStreamQuery(last), hipErrorNotReady);
    legacy_gate.open();
    OK(hipDeviceSynchronize());
  }
}

CASE(the_legacy_stream_answers_for_its_peers_without_ordering_them) {
  hipStream_t held = new_stream(), other = new_stream(), apart = new_stream(hipStreamNonBlocking);
  Gate gate, apart_gate;
  apart_gate.hold(apart);
  OK(hipStreamSynchronize(nullptr));
  gate.hold(held);
  FAILS(hipStreamQuery(nullptr), hipErrorNotReady);
  FAILS(hipStreamQuery(hipStreamLegacy), hipErrorNotReady);
  empty<<<1, 1, 0, other>>>();
  OK(hipStreamSynchronize(other));
  gate.open();
  OK(hipStreamSynchronize(nullptr));
  OK(hipStreamQuery(held));
  FAILS(hipStreamQuery(apart), hipErrorNotReady);
  apart_gate.open();
  await([&] { return hipStreamQuery(apart) == hipSuccess; });
}

CASE(a_destroyed_stream_finishes_and_stays_a_peer) {
  int* log = device_zeros<int>(1);
  hipStream_t stream = new_stream();
  hipEvent_t event = new_event();
  append<<<1, 1>>>(log, 0);
  Gate gate;
  gate.hold(stream);
  append<<<1, 1, 0, stream>>>(log, 1);
  OK(hipEventRecord(event, stream));
  OK(hipStreamDestroy(stream));
  append<<<1, 1>>>(log, 2);
  FAILS(hipEventQuery(event), hipErrorNotReady);
  gate.open();
  EXPECT(download(log, 1)[0] == 12);
  OK(hipEventQuery(event));
}

CASE(streams_report_what_they_were_made_with) {
  int least, greatest, priority, device = -1;
  unsigned flags, mask[64] = {};
  hipStream_t stream;
  OK(hipDeviceGetStreamPriorityRange(&least, &greatest));
  EXPECT(greatest < least);
  for (auto [asked, given] : {std::pair{greatest - 9, greatest}, {0, 0}, {least + 9, least}}) {
    OK(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, asked));
    OK(hipStreamGetPriority(stream, &priority));
    OK(hipStreamGetFlags(stream, &flags));
    OK(hipStreamGetDevice(stream, &device));
    EXPECT(priority == given && flags == hipStreamNonBlocking && device == 0 && hipGetStreamDeviceId(stream) == 0);
    empty<<<1, 1, 0, stream>>>();
    OK(hipStreamDestroy(stream));
  }
  const uint32_t first_processor = 1;
  OK(hipExtStreamCreateWithCUMask(&stream, 1, &first_processor));
  OK(hipExtStreamGetCUMask(stream, 64, mask));
  EXPECT(mask[0] == 1);
  FAILS(hipExtStreamGetCUMask(stream, 0, mask), hipErrorInvalidValue);
  FAILS(hipStreamCreateWithFlags(&stream, 2), hipErrorInvalidValue);
}

CASE(events_measure_the_time_between_them) {
  hipEvent_t start = new_event(0), stop = new_event(0), untimed = new_event();
  float milliseconds, backwards;
  FAILS(hipEventElapsedTime(&milliseconds, start, stop), hipErrorInvalidHandle);
  OK(hipEventQuery(start));
  auto before = std::chrono::steady_clock::now();
  OK(hipEventRecord(start));
  // Long enough for the strict driver's clock to wrap.
  OK(hipLaunchHostFunc(nullptr, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(30)); }, nullptr));
  OK(hipEventRecord(stop));
  OK(hipEventRecord(untimed));
  OK(hipEventSynchronize(untimed));
  std::chrono::duration<float, std::milli> outer = std::chrono::steady_clock::now() - before;
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  OK(hipEventElapsedTime(&backwards, stop, start));
  EXPECT(milliseconds >= 29 && milliseconds <= outer.count() + 1 && backwards == -milliseconds);
  FAILS(hipEventElapsedTime(&milliseconds, start, untimed), hipErrorInvalidHandle);
}

CASE(a_stream_waits_for_a_value) {
  hipStream_t waiter = new_stream(hipStreamNonBlocking), writer = new_stream(hipStreamNonBlocking);
  const struct { unsigned test; uint32_t value, mask, wrong, right; } conditions[] = {
      {hipStreamWaitValueGte, 5, ~0u, 4, 6},       {hipStreamWaitValueEq, 5, ~0u, 6, 5},
      {hipStreamWaitValueEq, 5, 0xf, 0x14, 0x15},  {hipStreamWaitValueAnd, 6, 0xc, 3, 4},
      {hipStreamWaitValueNor, 1, 3, 2, 1},
  };
  for (uint64_t* cell : {pinned<uint64_t>(), device_zeros<uint64_t>(1)}) {
    for (auto condition : conditions) {
      for (bool is_wide : {false, true}) {
        uint64_t mask = condition.mask == ~0u ? ~0ull : condition.mask;
        OK(hipStreamWriteValue64(writer, cell, condition.wrong, 0));
        OK(hipStreamSynchronize(writer));
        OK(is_wide ? hipStreamWaitValue64(waiter, cell, condition.value, condition.test, mask)
                   : hipStreamWaitValue32(waiter, cell, condition.value, condition.test, condition.mask));
        OK(hipStreamWriteValue32(writer, cell, condition.wrong, 0));
        OK(hipStreamSynchronize(writer));
        FAILS(hipStreamQuery(waiter), hipErrorNotReady);
        OK(hipStreamWriteValue32(writer, cell, condition.right, 0));
        OK(hipStreamSynchronize(waiter));
      }
    }
    OK(hipStreamWriteValue64(writer, cell, 0x1122334455667788, 0));
    OK(hipStreamSynchronize(writer));
    uint64_t found;
    OK(hipMemcpy(&found, cell, 8, hipMemcpyDefault));
    EXPECT(found == 0x1122334455667788);
    FAILS(hipStreamWaitValue32(waiter, cell, 0, 4), hipErrorInvalidValue);
    FAILS(hipStreamWriteValue64(writer, (char*)cell + 4, 0, 0), hipErrorInvalidValue);
  }
}

CHILD(wait_without_the_driver) {
  unsigned *on_device = device_zeros<unsigned>(1), *on_host = pinned<unsigned>();
  hipStream_t stream = new_stream(hipStreamNonBlocking);
  hipzeNativeStream native;
  OK(hipStreamWaitValue32(stream, on_device, 1, hipStreamWaitValueEq, ~0u));
  FAILS(hipzeStreamGetNative(&native, stream), hipErrorNotSupported);
  OK(hipStreamWriteValue32(nullptr, on_device, 1, 0));
  OK(hipStreamSynchronize(stream));
  // Once the program has its list, a stream waits on the device, where it would hold up the reading of the value.
  OK(hipzeStreamGetNative(&native, stream));
  OK(hipStreamWaitValue32(stream, on_host, 0, hipStreamWaitValueEq, ~0u));
  FAILS(hipStreamWaitValue32(stream, on_device, 1, hipStreamWaitValueEq, ~0u), hipErrorNotSupported);
  OK(hipDeviceSynchronize());
}

CASE(a_wait_that_one_queue_could_never_end_is_refused) {
  const char* driver = "-u ZE_ENABLE_ALT_DRIVERS HIPZE_DEVICE=cpu HIPZE_DRIVER_API=1.3 HIPZE_DRIVER_FIFO=1";
  EXPECT(child("wait_without_the_driver", driver).count("one queue") == 2);
}

CHILD(blocked_callbacks) {
  Gate gates[8];
  std::atomic<int> calls{0};
  for (Gate& gate : gates) gate.hold(new_stream());
  hipStream_t free_stream = new_stream();
  for (int i = 0; i < 100; i++) OK(hipLaunchHostFunc(free_stream, count_call, &calls));
  OK(hipStreamSynchronize(free_stream));
  EXPECT(calls == 100);
  for (Gate& gate : gates) gate.open();
  OK(hipDeviceSynchronize());
}

CASE(blocked_callbacks_hold_up_only_their_own_streams) {
  child("blocked_callbacks", "HIPZE_HOST_THREADS=1");
}

CASE(host_functions_run_on_the_pool_and_cannot_wait_for_themselves) {
  static char name[16];
  static hipError_t waits[2];
  hipStream_t stream = new_stream();
  Gate gate;
  gate.hold(stream);
  OK(hipStreamAddCallback(stream, [](hipStream_t own, hipError_t, void*) {
    pthread_getname_np(pthread_self(), name, sizeof name);
    waits[0] = hipStreamSynchronize(own);
    waits[1] = hipDeviceSynchronize();
  }, nullptr, 0));
  gate.open();
  OK(hipStreamSynchronize(stream));
  EXPECT(std::string(name) == "hipze-host");
  EXPECT(waits[0] == hipErrorIllegalState && waits[1] == hipErrorIllegalState);
}

CHILD(launch_blocking) {
  int* log = pinned<int>();
  hipStream_t stream = new_stream();
  OK(hipLaunchHostFunc(stream, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }, nullptr));
  append<<<1, 1, 0, stream>>>(log, 7);
  EXPECT(*log == 7);
}

CASE(launches_can_be_made_to_block) { child("launch_blocking", "HIP_LAUNCH_BLOCKING=1"); }

CASE(streams_keep_their_attributes_and_ids) {
  hipStream_t first, second = new_stream();
  OK(hipStreamCreateWithPriority(&first, 0, -1));
  hipStreamAttrValue value{}, priority{};
  value.syncPolicy = hipSyncPolicyYield;
  OK(hipStreamSetAttribute(first, hipStreamAttributeSynchronizationPolicy, &value));
  OK(hipStreamCopyAttributes(second, first));
  OK(hipStreamGetAttribute(second, hipStreamAttributeSynchronizationPolicy, &(value = {})));
  OK(hipStreamGetAttribute(first, hipStreamAttributePriority, &priority));
  EXPECT(value.syncPolicy == hipSyncPolicyYield && priority.priority == -1);
  unsigned long long ids[3];
  OK(hipStreamGetId(first, &ids[0]));
  OK(hipStreamGetId(first, &ids[1]));
  OK(hipStreamDestroy(first));
  OK(hipStreamGetId(new_stream(), &ids[2]));
  EXPECT(ids[0] == ids[1] && ids[0] != ids[2]);
}

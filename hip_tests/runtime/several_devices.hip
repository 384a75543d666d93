// Work that spans two devices.
#include <hip/hip_cooperative_groups.h>

#include "graph.h"

// Each round, every thread takes the value of the next, whichever device that is on.
__global__ void rotate(unsigned* ring, int rounds) {
  const auto all = cooperative_groups::this_multi_grid();
  for (int round = 0; round < rounds; round++) {
    const unsigned next = ring[(all.thread_rank() + 1) % all.size()];
    all.sync();
    ring[all.thread_rank()] = next;
    all.sync();
  }
}

CHILD(cooperate) {
  const unsigned size = 2 * 32 + 64;
  unsigned* ring = pinned<unsigned>(size);
  int rounds = 5;
  void* arguments[] = {&ring, &rounds};
  hipFunction_t function;
  OK(hipGetFuncBySymbol(&function, (void*)rotate));
  hipLaunchParams parts[] = {{(void*)rotate, 2, 32, arguments}, {(void*)rotate, 1, 64, arguments}};
  hipFunctionLaunchParams driver_parts[2];
  for (int device = 0; device < 2; device++) {
    OK(hipSetDevice(device));
    EXPECT(attribute(hipDeviceAttributeCooperativeMultiDeviceLaunch, device));
    const auto& part = (parts[device].stream = new_stream(), parts[device]);
    driver_parts[device] = {function, part.gridDim.x, 1, 1, part.blockDim.x, 1, 1, 0, part.stream, arguments};
  }
  for (unsigned i = 0; i < size; i++) ring[i] = i;
  OK(hipLaunchCooperativeKernelMultiDevice(parts, 2, 0));
  OK(hipModuleLaunchCooperativeKernelMultiDevice(driver_parts, 2, 0));

  // If the second grid is refused, the first must not start and wait for it.
  parts[1].gridDim = 1 << 20;
  FAILS(hipLaunchCooperativeKernelMultiDevice(parts, 2, 0), hipErrorCooperativeLaunchTooLarge);
  parts[1].gridDim = 1, parts[1].args = nullptr;
  FAILS(hipLaunchCooperativeKernelMultiDevice(parts, 2, 0), hipErrorInvalidValue);
  parts[1] = parts[0];
  FAILS(hipLaunchCooperativeKernelMultiDevice(parts, 2, 0), hipErrorInvalidDevice);
  OK(hipStreamSynchronize(parts[0].stream));
  for (unsigned i = 0; i < size; i++) EXPECT(ring[i] == (i + 2 * rounds) % size);
}

CASE(grids_on_two_devices_wait_for_each_other) {
  SKIP_UNLESS(attribute(hipDeviceAttributeCooperativeLaunch), "the device has no cooperative launch");
  child("cooperate", with_devices(2));
  child("cooperate", with_devices(2) + "HIP_LAUNCH_BLOCKING=1");
}

CHILD(cross_over) {
  int *cells[2], *log = pinned<int>();
  char addresses[2][32];
  for (int device : {1, 0}) {
    int found;
    OK(hipSetDevice(device));
    cells[device] = device_zeros<int>(8);
    OK(hipDeviceGetPCIBusId(addresses[device], 32, device));
    OK(hipDeviceGetByPCIBusId(&found, addresses[device]));
    EXPECT(found == device);
  }
  OK(hipMemsetD32(cells[0], 7, 8));
  hipMemcpy3DPeerParms copy{nullptr, {}, {cells[0], 8, 8, 2}, 0, nullptr, {}, {cells[1], 8, 8, 2}, 1, {4, 1, 2}};
  OK(hipMemcpy3DPeer(&copy));
  copy.dstPos = {4, 1, 0};
  OK(hipMemcpy3DPeerAsync(&copy, nullptr));
  EXPECT((download(cells[1], 8) == std::vector<int>{7, 0, 0, 7, 7, 0, 0, 7}));
  copy.dstDevice = 2;
  FAILS(hipMemcpy3DPeer(&copy), hipErrorInvalidDevice);

  // A graph records an event of the other device.
  OK(hipSetDevice(1));
  hipEvent_t event = new_event(hipEventDefault);
  OK(hipSetDevice(0));
  Graph graph;
  graph.add(hipGraphAddEventRecordNode, {graph.append({}, log, 1)}, event);
  graph.instantiate();
  Gate gate;
  gate.hold(nullptr);
  OK(hipGraphLaunch(graph.executable, nullptr));
  FAILS(hipEventQuery(event), hipErrorNotReady);
  gate.open();
  OK(hipEventSynchronize(event));
  EXPECT(*log == 1);
}

CASE(copies_and_events_cross_devices) { child("cross_over", with_devices(2)); }

__device__ int visits;
__global__ void visit(int* log) { *log = *log * 10 + ++visits; }

// Captures from the first device, with a detour through the second.
template <class There, class Here> hipStream_t capture_detour(There there, Here here) {
  hipStream_t origin = new_stream();
  hipEvent_t fork = new_event();
  OK(hipSetDevice(1));
  hipStream_t side = new_stream();
  hipEvent_t join = new_event();
  OK(hipSetDevice(0));
  OK(hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal));
  OK(hipEventRecord(fork, origin));
  OK(hipStreamWaitEvent(side, fork));
  there(side);
  OK(hipEventRecord(join, side));
  OK(hipStreamWaitEvent(origin, join));
  here(origin);
  return origin;
}

CHILD(capture_both) {
  int* log = pinned<int>();
  auto once = [&](hipStream_t stream) { visit<<<1, 1, 0, stream>>>(log); };
  Graph graph(capture_detour([&](hipStream_t stream) { once(stream), once(stream); }, once));
  // Each device counts its own visits, until a reset.
  EXPECT(graph.run(log) == 121 && graph.run(log) == 342);
  OK(hipDevicePrimaryCtxReset(1));
  EXPECT(graph.run(log) == 123);
}

CASE(a_capture_spans_devices) { child("capture_both", with_devices(2)); }

__global__ void give_up() { __builtin_trap(); }

CHILD(fail_elsewhere) {
  hipStream_t origin = capture_detour([](hipStream_t side) { give_up<<<1, 1, 0, side>>>(); }, [](hipStream_t) {});
  Graph graph(origin);
  graph.instantiate();
  OK(hipGraphLaunch(graph.executable, origin));
  FAILS(hipStreamSynchronize(origin), hipErrorLaunchFailure);
  std::_Exit(0);
}

CASE(a_graph_reports_a_fault_on_its_other_device) { child("fail_elsewhere", with_devices(2)); }

static std::thread open_later(Gate& gate) {
  return std::thread([&] { std::this_thread::sleep_for(std::chrono::milliseconds(100)), gate.open(); });
}

CHILD(read_from_elsewhere) {
  int* log = device_zeros<int>(1);
  hipStream_t stream = new_stream();
  Gate gate;
  gate.hold(stream);
  append<<<1, 1, 0, stream>>>(log, 7);
  OK(hipSetDevice(1));
  std::thread opener = open_later(gate);
  EXPECT(download(log, 1)[0] == 7);
  opener.join();
}

CHILD(write_from_elsewhere) {
  int* far = device_zeros<int>(1);
  hipStream_t stream = new_stream();
  // Runs the call on the second device, while the first has yet to append a 7.
  auto before_a_seven = [&](auto call) {
    Gate gate;
    gate.hold(stream);
    append<<<1, 1, 0, stream>>>(far, 7);
    std::thread opener = open_later(gate);
    OK(hipSetDevice(1));
    call();
    OK(hipSetDevice(0));
    opener.join();
  };
  OK(hipSetDevice(1));
  int* near = device_zeros<int>(1);
  OK(hipSetDevice(0));
  before_a_seven([&] { OK(hipMemcpy(near, far, sizeof(int), hipMemcpyDeviceToDevice)); });
  EXPECT(download(near, 1)[0] == 7);
  before_a_seven([&] { OK(hipMemsetD32(far, 3, 1)); });
  EXPECT(download(far, 1)[0] == 3);
  before_a_seven([&] { OK(hipMemcpy(far, near, sizeof(int), hipMemcpyDeviceToDevice)); });
  EXPECT(download(far, 1)[0] == 7);
}

CASE(a_blocking_copy_or_fill_follows_the_work_of_the_device_that_has_the_memory) {
  for (const char* name : {"read_from_elsewhere", "write_from_elsewhere"})
    for (const char* links : {"", "HIPZE_DRIVER_WITHOUT=peers"}) child(name, with_devices(2) + links);
}

// Memory on two devices that cannot reach each other. The first is current.
struct Strangers {
  int *log = pinned<int>(2), *near = device_zeros<int>(1), *far;
  hipStream_t stream = new_stream();

  Strangers() {
    int can_access = 1;
    OK(hipDeviceCanAccessPeer(&can_access, 0, 1));
    EXPECT(!can_access);
    OK(hipSetDevice(1));
    far = device_zeros<int>(1);
    OK(hipSetDevice(0));
  }
};

CHILD(copy_in_order) {
  Strangers it;
  int* source;
  Gate gate;
  gate.hold(it.stream);
  OK(hipMallocAsync(&source, sizeof(int), it.stream));
  OK(hipMemsetD32Async(source, 7, 1, it.stream));
  OK(hipMemcpyPeerAsync(it.far, 1, source, 0, sizeof(int), it.stream));
  OK(hipFreeAsync(source, it.stream));
  OK(hipMemcpyAsync(it.log, it.far, sizeof(int), hipMemcpyDeviceToHost, it.stream));
  OK(hipMemsetD32Async(it.far, 8, 1, it.stream));
  OK(hipMemcpyAsync(it.log + 1, it.far, sizeof(int), hipMemcpyDeviceToHost, it.stream));
  std::thread opener = open_later(gate);
  // This waits for the copies of the other device's stream.
  OK(hipFree(it.far));
  EXPECT(it.log[0] == 7 && it.log[1] == 8);
  opener.join();
}

CHILD(copy_before_a_reset) {
  Strangers it;
  Gate gate;
  append<<<1, 1, 0, it.stream>>>(it.near, 7);
  gate.hold(it.stream);
  OK(hipMemcpyPeerAsync(it.far, 1, it.near, 0, sizeof(int), it.stream));
  std::thread opener = open_later(gate);
  OK(hipDeviceReset());
  EXPECT(download(it.far, 1)[0] == 7);
  opener.join();
}

CHILD(copy_in_a_graph) {
  Strangers it;
  Graph graph;
  int pageable = 0;
  auto copy = [&](hipGraphNode_t after, int* to, int* from) {
    return graph.add(hipGraphAddMemcpyNode1D, {after}, to, from, sizeof(int), hipMemcpyDefault);
  };
  // The copies are on a side branch.
  graph.append({}, it.log, 1);
  const hipGraphNode_t there = copy(graph.append({}, it.near, 2), it.far, it.near);
  const hipGraphNode_t back = copy(graph.append({there}, it.near, 9), it.near, it.far);
  const hipMemsetParams fill{it.far, sizeof(int), 1, 0, 5, 1};
  graph.add(hipGraphAddMemsetNode, {copy(graph.append({back}, it.near, 3), &pageable, it.far)}, &fill);
  graph.run(), graph.run();
  EXPECT(pageable == 232 && download(it.near, 1)[0] == 2323 && download(it.far, 1)[0] == 5);
}

// Together these copies are more than may be staged at once.
CHILD(copy_much_in_a_graph) {
  Strangers it;
  const size_t count = 9 << 20;
  int* near = device_zeros<int>(count);
  OK(hipSetDevice(1));
  int* far = device_zeros<int>(count);
  OK(hipSetDevice(0));
  OK(hipStreamBeginCapture(it.stream, hipStreamCaptureModeGlobal));
  append<<<1, 1, 0, it.stream>>>(near + count - 1, 6);
  for (int i = 0; i < 5; i++) OK(hipMemcpyAsync(far, near, count * sizeof(int), hipMemcpyDefault, it.stream));
  Graph graph(it.stream);
  graph.instantiate();
  OK(hipGraphUpload(graph.executable, it.stream));
  Gate gate;
  gate.hold(it.stream);
  OK(hipGraphLaunch(graph.executable, it.stream));
  gate.open();
  OK(hipStreamSynchronize(it.stream));
  EXPECT(download(far + count - 1, 1)[0] == 6);
}

__managed__ int survivor = 5;

CHILD(copy_after_a_reset) {
  Strangers it;
  OK(hipDeviceReset());
  OK(hipMemcpy(it.far, &survivor, sizeof(int), hipMemcpyDefault));
  EXPECT(download(it.far, 1)[0] == 5);
}

CHILD(map_elsewhere) {
  Strangers it;
  const hipMemAllocationProp properties{hipMemAllocationTypePinned, {}, {hipMemLocationTypeDevice, 1}};
  const hipMemAccessDesc own{properties.location, hipMemAccessFlagsProtReadWrite}, other{{own.location.type, 0}, own.flags};
  hipMemGenericAllocationHandle_t memory;
  hipPointerAttribute_t found;
  size_t page;
  int* range;
  OK(hipMemGetAllocationGranularity(&page, &properties, hipMemAllocationGranularityMinimum));
  OK(hipMemAddressReserve((void**)&range, page, 0, nullptr, 0));
  OK(hipMemCreate(&memory, page, &properties, 0));
  OK(hipMemMap(range, page, 0, memory, 0));
  OK(hipMemSetAccess(range, page, &own, 1));
  FAILS(hipMemSetAccess(range, page, &other, 1), hipErrorInvalidDevice);
  OK(hipPointerGetAttributes(&found, range));
  EXPECT(found.device == 1);
  OK(hipMemcpyAsync(range, it.near, sizeof(int), hipMemcpyDefault, it.stream));
  OK(hipStreamSynchronize(it.stream));
  OK(hipSetDevice(1));
  append<<<1, 1>>>(range, 4);
  EXPECT(download(range, 1)[0] == 4);
}

CHILD(map_both) {
  Strangers it;
  hipMemAllocationProp properties{hipMemAllocationTypePinned, {}, {hipMemLocationTypeDevice, 0}};
  size_t page;
  char* range;
  OK(hipMemGetAllocationGranularity(&page, &properties, hipMemAllocationGranularityMinimum));
  OK(hipMemAddressReserve((void**)&range, 2 * page, 0, nullptr, 0));
  for (int device : {0, 1}) {
    hipMemGenericAllocationHandle_t memory;
    properties.location.id = device;
    const hipMemAccessDesc access{properties.location, hipMemAccessFlagsProtReadWrite};
    OK(hipMemCreate(&memory, page, &properties, 0));
    OK(hipMemMap(range + device * page, page, 0, memory, 0));
    OK(hipMemSetAccess(range + device * page, page, &access, 1));
    OK(hipMemset(range + device * page, device + 1, page));
  }
  char across[2];
  FAILS(hipMemcpy(across, range + page - 1, 2, hipMemcpyDefault), hipErrorInvalidValue);
  FAILS(hipMemset(range + page - 1, 0, 2), hipErrorInvalidValue);
  EXPECT(download(range + page - 1, 1)[0] == 1 && download(range + page, 1)[0] == 2);
}

CASE(a_range_that_no_device_reaches_is_refused) {
  EXPECT(child("map_both", with_devices(2) + "HIPZE_DRIVER_WITHOUT=peers").count("no link"));
}

CASE(devices_without_a_link_copy_through_the_host) {
  for (const char* name : {"copy_in_order", "copy_before_a_reset", "copy_after_a_reset", "copy_in_a_graph",
                           "copy_much_in_a_graph", "map_elsewhere"})
    for (const char* engines : {"", " HIPZE_DRIVER_FIFO=1"})
      child(name, with_devices(2) + "HIPZE_DRIVER_WITHOUT=peers" + engines);
}

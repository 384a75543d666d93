// Work that spans two devices.
#include <hip/hip_cooperative_groups.h>

#include "graph.h"

static const std::string two_cpus = "-u HIP_VISIBLE_DEVICES HIPZE_DEVICE=cpu HIPZE_CPU_DEVICES=2 ";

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
  child("cooperate", two_cpus);
  child("cooperate", two_cpus + "HIP_LAUNCH_BLOCKING=1");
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

CASE(copies_and_events_cross_devices) { child("cross_over", two_cpus); }

__device__ int visits;
__global__ void visit(int* log) { *log = *log * 10 + ++visits; }

CHILD(capture_both) {
  int* log = pinned<int>();
  hipStream_t origin = new_stream();
  hipEvent_t fork = new_event();
  OK(hipSetDevice(1));
  hipStream_t side = new_stream();
  hipEvent_t join = new_event();
  OK(hipSetDevice(0));
  OK(hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal));
  OK(hipEventRecord(fork, origin));
  OK(hipStreamWaitEvent(side, fork));
  for (int i = 0; i < 2; i++) visit<<<1, 1, 0, side>>>(log);
  OK(hipEventRecord(join, side));
  OK(hipStreamWaitEvent(origin, join));
  visit<<<1, 1, 0, origin>>>(log);
  Graph graph(origin);
  // Each device counts its own visits, until a reset.
  EXPECT(graph.run(log) == 121 && graph.run(log) == 342);
  OK(hipDevicePrimaryCtxReset(1));
  EXPECT(graph.run(log) == 123);
}

CASE(a_capture_spans_devices) { child("capture_both", two_cpus); }

CHILD(read_from_elsewhere) {
  int* log = device_zeros<int>(1);
  hipStream_t stream = new_stream();
  Gate gate;
  gate.hold(stream);
  append<<<1, 1, 0, stream>>>(log, 7);
  OK(hipSetDevice(1));
  std::thread opener([&] { std::this_thread::sleep_for(std::chrono::milliseconds(100)), gate.open(); });
  EXPECT(download(log, 1)[0] == 7);
  opener.join();
}

CASE(a_blocking_copy_follows_the_work_of_the_device_that_has_the_memory) { child("read_from_elsewhere", two_cpus); }

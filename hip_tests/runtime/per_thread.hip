// With -fgpu-default-stream=per-thread, the null stream is the calling thread's own.
#include "cases.h"

__global__ void append(int* log, int digit) { *log = *log * 10 + digit; }
__device__ int variable;

CASE(each_thread_has_its_own_null_stream) {
  SKIP_UNLESS(has_independent_queues(), "the device has one queue");
  int* log = device_zeros<int>(64);
  append<<<1, 1>>>(log, 0);
  OK(hipMemcpyToSymbol(HIP_SYMBOL(variable), log, 4, 0, hipMemcpyDeviceToDevice));
  OK(hipDeviceSynchronize());
  Gate gate;
  gate.hold(nullptr);
  append<<<1, 1>>>(log, 1);
  FAILS(hipStreamQuery(hipStreamPerThread), hipErrorNotReady);
  // None of this would return if it went to the legacy stream.
  std::thread([&] {
    int value = 5, rows[2];
    hipEvent_t event = new_event();
    OK(hipStreamQuery(nullptr));
    append<<<1, 1>>>(log, 2);
    OK(hipMemsetAsync(log + 8, 0, 16));
    OK(hipMemset(log + 16, 0, 16));
    OK(hipMemset2D(log + 32, 16, 0, 4, 2));
    OK(hipMemcpy2D(rows, 4, log + 32, 16, 4, 2, hipMemcpyDeviceToHost));
    OK(hipMemcpyToSymbol(HIP_SYMBOL(variable), &value, 4));
    OK(hipMemcpyFromSymbolAsync(rows, HIP_SYMBOL(variable), 4, 0, hipMemcpyDeviceToHost));
    OK(hipLaunchHostFunc(nullptr, [](void*) {}, nullptr));
    OK(hipEventRecord(event));
    OK(hipStreamWaitEvent(nullptr, event));
    OK(hipStreamSynchronize(nullptr));
    EXPECT(download(log, 1)[0] == 2 && rows[0] == 5);
  }).join();
  FAILS(hipStreamQuery(hipStreamLegacy), hipErrorNotReady);
  gate.open();
  EXPECT(download(log, 1)[0] == 21);
}

CASE(the_null_stream_can_be_captured) {
  int* log = device_zeros<int>(1);
  hipGraph_t graph;
  hipGraphExec_t executable;
  hipStreamCaptureStatus status;
  OK(hipStreamBeginCapture(nullptr, hipStreamCaptureModeThreadLocal));
  append<<<1, 1>>>(log, 3);
  OK(hipStreamIsCapturing(nullptr, &status));
  OK(hipStreamEndCapture(nullptr, &graph));
  OK(hipGraphInstantiateWithFlags(&executable, graph, 0));
  for (int i = 0; i < 2; i++) OK(hipGraphLaunch(executable, nullptr));
  EXPECT(status == hipStreamCaptureStatusActive && download(log, 1)[0] == 33);
}

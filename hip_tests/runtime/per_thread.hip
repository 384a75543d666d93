// With -fgpu-default-stream=per-thread, the null stream is the calling thread's own.
#include "cases.h"

__global__ void append(int* log, int digit) { *log = *log * 10 + digit; }
__device__ int variable;

CASE(each_thread_has_its_own_null_stream) {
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
    OK(hipStreamAddCallback(nullptr, [](hipStream_t, hipError_t, void* value) { *(int*)value = 6; }, &value, 0));
    OK(hipMemcpy(rows + 1, log, 4, hipMemcpyDeviceToHost));
    EXPECT(value == 6 && rows[1] == 2);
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

CASE(every_call_with_a_null_stream_has_a_per_thread_form) {
  int *device = device_zeros<int>(64), *host = pinned<int>(64), digit = 4, priority;
  const hipChannelFormatDesc format = hipCreateChannelDesc<int>();
  hipArray_t array;
  OK(hipMallocArray(&array, &format, 4, 1));
  append<<<1, 1>>>(device, 0);
  OK(hipMemcpyFromSymbol(host, HIP_SYMBOL(variable), 4));
  OK(hipDeviceSynchronize());
  // A call that went to the legacy stream would wait for this one, and so would the wait at the end.
  Gate gate;
  gate.hold(new_stream());
  const hipPitchedPtr volume{device, 16, 4, 2};
  const hipMemcpy3DParms copy{nullptr, {}, volume, nullptr, {}, {host, 16, 4, 2}, {4, 2, 2}, hipMemcpyDefault};
  void* arguments[] = {&device, &digit};
  OK(hipMemset3D(volume, 1, {4, 2, 2}));
  OK(hipMemcpy3D(&copy));
  OK(hipMemset3DAsync(volume, 2, {4, 2, 2}));
  OK(hipMemset2DAsync(device, 16, 0, 4, 2));
  OK(hipMemcpy3DAsync(&copy));
  if (attribute(hipDeviceAttributeCooperativeLaunch))
    OK(hipLaunchCooperativeKernel(append, 1, 1, arguments, 0, nullptr));
  else OK(hipLaunchKernel((void*)append, 1, 1, arguments));
  OK(hipMemcpyToSymbolAsync(HIP_SYMBOL(variable), device, 4, 0, hipMemcpyDefault));
  OK(hipMemcpyFromSymbol(device + 1, HIP_SYMBOL(variable), 4, 0, hipMemcpyDefault));
  OK(hipMemcpy2DToArray(array, 0, 0, device + 1, 4, 4, 1, hipMemcpyDefault));
  OK(hipMemcpy2DFromArray(device + 2, 4, array, 0, 0, 4, 1, hipMemcpyDefault));
  OK(hipMemcpy2DToArrayAsync(array, 4, 0, device + 2, 4, 4, 1, hipMemcpyDefault));
  OK(hipMemcpy2DFromArrayAsync(device + 3, 4, array, 4, 0, 4, 1, hipMemcpyDefault));
  OK(hipMemcpy2DAsync(host + 1, 4, device + 3, 4, 4, 1, hipMemcpyDefault));
  OK(hipMemcpyAsync(host + 2, device + 3, 4, hipMemcpyDefault));
  OK(hipMemcpyFromArray(host + 3, array, 4, 0, 4, hipMemcpyDefault));
  unsigned flags;
  hipStreamCaptureStatus status[2];
  OK(hipStreamGetFlags(nullptr, &flags));
  OK(hipStreamGetPriority(nullptr, &priority));
  OK(hipStreamGetCaptureInfo(nullptr, &status[0], nullptr));
  OK(hipStreamGetCaptureInfo_v2(nullptr, &status[1]));
  OK(hipStreamSynchronize(nullptr));
  EXPECT((std::vector<int>(host, host + 5) == std::vector<int>{0, 4, 4, 4, 0}) && host[12] == 0x02020202);
  EXPECT(flags == 0 && priority == 0 && status[0] == hipStreamCaptureStatusNone && status[1] == status[0]);
  gate.open();
  OK(hipDeviceSynchronize());
}

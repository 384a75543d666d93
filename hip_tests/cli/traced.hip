// What trace.sh looks for. With an argument, it is killed while a kernel runs.
#include <roctracer/roctx.h>

#include <csignal>

#include "check.h"

template <class T> __global__ void first(T* value) { *value = 1; }
extern "C" __global__ void second(int* value) { ++*value; }
extern "C" __global__ void third(int* value) { ++*value; }
extern "C" __global__ void replayed(int* value) { ++*value; }
extern "C" __global__ void until_set(volatile int* flag) {
  flag[1] = 1;
  while (!flag[0]) {}
}

int main(int count, char**) {
  int *value = device_zeros<int>(1), *flag;
  OK(hipHostMalloc(&flag, 8));
  flag[0] = flag[1] = 0;
  hipStream_t blocking, apart;
  hipEvent_t event;
  OK(hipStreamCreate(&blocking));
  OK(hipStreamCreateWithFlags(&apart, hipStreamNonBlocking));
  OK(hipEventCreateWithFlags(&event, hipEventDisableTiming));

  // The first kernel holds the others back, so that each needs its marker.
  EXPECT(roctxRangePush("a \"quoted\" \\ name,\nμ \xff") == 0 && roctxRangePush("inner") == 1);
  roctx_range_id_t overlapping = roctxRangeStart("overlapping");
  until_set<<<1, 1, 0, blocking>>>(flag);
  first<<<1, 1, 0, blocking>>>(value);
  second<<<dim3(1, 1, 1), 1>>>(value);
  OK(hipEventRecord(event, 0));
  OK(hipStreamWaitEvent(apart, event, 0));
  third<<<1, 1, 0, apart>>>(value);
  while (!((volatile int*)flag)[1]) std::this_thread::yield();
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  if (count > 1) std::raise(SIGKILL);
  roctxMark("release");
  *(volatile int*)flag = 1;
  EXPECT(roctxRangePop() == 1 && roctxRangePop() == 0 && roctxRangePop() < 0);
  std::thread([&] { roctxRangeStop(overlapping); }).join();

  hipGraph_t graph;
  hipGraphExec_t executable;
  OK(hipStreamBeginCapture(apart, hipStreamCaptureModeGlobal));
  for (int node = 0; node < 5; node++) replayed<<<1, 1, 0, apart>>>(value);
  OK(hipStreamEndCapture(apart, &graph));
  OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  for (int launch = 0; launch < 3; launch++) OK(hipGraphLaunch(executable, apart));
  OK(hipDeviceSynchronize());
  EXPECT(download(value, 1)[0] == 18);
  EXPECT(hipFree(value + 1) == hipErrorInvalidValue);
  // Enough for several windows of the file. Nobody waits for the last kernel.
  for (int call = 0; call < 20000; call++) OK(hipSetDevice(0));
  second<<<1, 1>>>(value);
}

// What the runtime's calls cost. nvcc builds it too.
#include <cstring>
#include <thread>

#include "timing.h"

__global__ void churn(float* out, int rounds) {
  float value = threadIdx.x;
  for (int i = 0; i < rounds; i++) value = value * 0.999f + 1;
  out[threadIdx.x] = value;
}

__global__ void store(unsigned* out, unsigned value) { *out = value; }

static void allocate_and_free(const char* name) {
  void* memory;
  print(name, seconds(100, [&] { OK(hipMalloc(&memory, 1 << 20)), OK(hipFree(memory)); }));
}

static void calls() {
  const hipStream_t a = new_stream(), b = new_stream();
  hipEvent_t event;
  unsigned *counter, *pinned, launches = 0;
  OK(hipEventCreateWithFlags(&event, hipEventDisableTiming));
  OK(hipMalloc(&counter, 4096));
  OK(hipHostMalloc(&pinned, 4096));
  OK(hipMemset(counter, 0, 4096));
  OK(hipDeviceSynchronize());
  auto launch = [&](hipStream_t stream) { count<<<1, 1, 0, stream>>>(counter), launches++; };

  print("Launch", seconds(1000, [&] { launch(a); }));
  unsigned step = 0;
  auto launch_store = [&](unsigned blocks) { store<<<blocks, 32, 0, a>>>(counter + 32, step++); };
  print("Launch two kernels by turns, with new arguments", seconds(500, [&] { launch(a), launch_store(1); }) / 2);
  print("Launch with a new grid each time", seconds(1000, [&] { launch_store(1 + step % 100); }));
  print("Launch and wait", seconds(500, [&] { launch(a), OK(hipStreamSynchronize(a)); }));
  hipStream_t from = a, to = b;
  print("Launch, then a wait in another stream", seconds(1000, [&] {
    launch(from);
    OK(hipEventRecord(event, from));
    OK(hipStreamWaitEvent(to, event, 0));
    std::swap(from, to);
  }));
  print("Event record", seconds(1000, [&] { OK(hipEventRecord(event, a)); }));
  print("Copy of 64 bytes", seconds(1000, [&] { OK(hipMemcpyAsync(counter + 64, pinned, 64, hipMemcpyHostToDevice, a)); }));
  auto call_and_wait = [&] { OK(hipLaunchHostFunc(a, [](void*) {}, nullptr)), OK(hipStreamSynchronize(a)); };
  print("Host function and wait", seconds(200, call_and_wait));
  print("Launch, host function and wait", seconds(200, [&] { launch(a), call_and_wait(); }));

  const hipStream_t blocking = new_stream(0);
  print("Default and blocking stream by turns", seconds(500, [&] { launch(nullptr), launch(blocking); }));
  std::vector<hipStream_t> idle(512);
  for (hipStream_t& stream : idle) stream = new_stream(0);
  print("The same, with 512 idle streams", seconds(500, [&] { launch(nullptr), launch(blocking); }));
  for (hipStream_t stream : idle) OK(hipStreamDestroy(stream));

  OK(hipMemcpy(pinned, counter, sizeof *pinned, hipMemcpyDeviceToHost));
  require(*pinned == launches, "each launch ran, and in order");

  hipStream_t streams[8];
  for (hipStream_t& stream : streams) stream = new_stream();
  print("Launch, from 8 threads on 8 streams", seconds(1, [&] {
    std::vector<std::thread> threads;
    for (int t = 0; t < 8; t++)
      threads.emplace_back([&, t] {
        for (int i = 0; i < 1000; i++) count<<<1, 1, 0, streams[t]>>>(counter + 128 + 32 * t);
      });
    for (std::thread& thread : threads) thread.join();
  }) / 8000);

  hipGraph_t graph;
  hipGraphExec_t chain;
  OK(hipStreamBeginCapture(a, hipStreamCaptureModeGlobal));
  for (int i = 0; i < 100; i++) launch(a);
  OK(hipStreamEndCapture(a, &graph));
  OK(hipGraphInstantiateWithFlags(&chain, graph, 0));
  print("100 launches, the host's share", seconds(3, [&] { for (int i = 0; i < 100; i++) launch(a); }, true));
  print("The same as a graph", seconds(10, [&] { OK(hipGraphLaunch(chain, a)); }, true));

  void* memory;
  print("Allocate and free 1 MiB in a stream", seconds(1000, [&] {
    OK(hipMallocAsync(&memory, 1 << 20, a));
    OK(hipFreeAsync(memory, a));
  }));
  // CUDA is far quicker where the memory fits in a page that it has mapped already.
  allocate_and_free("Allocate and free 1 MiB, beside a small allocation");
}

static void copies() {
  const size_t size = 128 << 20;
  char *device, *pinned;
  std::vector<char> pageable(size, 1);
  OK(hipMalloc(&device, size));
  OK(hipHostMalloc(&pinned, size));
  for (size_t i = 0; i < size; i++) pinned[i] = char(i % 251);
  auto time_copy = [&](const char* name, char* to, const char* from) {
    print(name, seconds(1, [&] { OK(hipMemcpy(to, from, size, hipMemcpyDefault)); }));
  };
  time_copy("128 MiB, pinned to device", device, pinned);
  time_copy("128 MiB, device to pageable", pageable.data(), device);
  require(std::memcmp(pageable.data(), pinned, size) == 0, "the pinned bytes arrived");
  std::reverse(pageable.begin(), pageable.end());
  time_copy("128 MiB, pageable to device", device, pageable.data());
  time_copy("128 MiB, device to pinned", pinned, device);
  require(std::memcmp(pageable.data(), pinned, size) == 0, "the pageable bytes arrived");

  // A kernel that takes as long as the copy: together they take 50% of their sum if they overlap fully.
  const hipStream_t a = new_stream(), b = new_stream();
  float* out;
  OK(hipMalloc(&out, 32 * sizeof(float)));
  int rounds = 1 << 18;
  auto copy = [&] { OK(hipMemcpyAsync(device, pinned, size, hipMemcpyHostToDevice, a)); };
  auto compute = [&] { churn<<<1, 32, 0, b>>>(out, rounds); };
  const double copy_time = seconds(1, copy);
  rounds *= copy_time / seconds(1, compute);
  const double both = seconds(1, [&] { copy(), compute(); });
  print("A copy beside a kernel, in percent of their sum", 100 * both / (copy_time + seconds(1, compute)), "");
}

int main() {
  allocate_and_free("Allocate and free 1 MiB");
  calls();
  copies();
}

// What the runtime's calls cost. Each line is a name, a figure and its unit, between tabs.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#define OK(call) require((call) == hipSuccess, #call)

static void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::exit(1);
}

static double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

// The median seconds per step over several batches, after one to warm up. A batch ends when the device is idle, or
// for the host's share alone, just before that.
template <class Step> static double seconds(int steps, Step step, bool host_only = false) {
  std::vector<double> batches;
  for (int batch = 0; batch < 8; batch++) {
    const double start = now();
    for (int i = 0; i < steps; i++) step();
    const double submitted = now();
    OK(hipDeviceSynchronize());
    if (batch > 0) batches.push_back(((host_only ? submitted : now()) - start) / steps);
  }
  OK(hipGetLastError());
  std::sort(batches.begin(), batches.end());
  return batches[batches.size() / 2];
}

static void print_time(const char* name, double time) { std::printf("%s\t%.3f\tus\n", name, time * 1e6); }

static hipStream_t new_stream(unsigned flags = hipStreamNonBlocking) {
  hipStream_t stream;
  OK(hipStreamCreateWithFlags(&stream, flags));
  return stream;
}

__global__ void count(unsigned* counter) { ++*counter; }

__global__ void churn(float* out, int rounds) {
  float value = threadIdx.x;
  for (int i = 0; i < rounds; i++) value = value * 0.999f + 1;
  out[threadIdx.x] = value;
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

  print_time("Launch", seconds(2000, [&] { launch(a); }));
  print_time("Launch and wait", seconds(1000, [&] { launch(a), OK(hipStreamSynchronize(a)); }));
  hipStream_t from = a, to = b;
  print_time("Launch, then a wait in another stream", seconds(1000, [&] {
    launch(from);
    OK(hipEventRecord(event, from));
    OK(hipStreamWaitEvent(to, event, 0));
    std::swap(from, to);
  }));
  print_time("Event record", seconds(2000, [&] { OK(hipEventRecord(event, a)); }));
  print_time("Copy of 64 bytes", seconds(2000, [&] { OK(hipMemcpyAsync(counter + 64, pinned, 64, hipMemcpyHostToDevice, a)); }));
  print_time("Host function and wait", seconds(300, [&] {
    OK(hipLaunchHostFunc(a, [](void*) {}, nullptr));
    OK(hipStreamSynchronize(a));
  }));

  const hipStream_t blocking = new_stream(0);
  print_time("Default and blocking stream by turns", seconds(500, [&] { launch(nullptr), launch(blocking); }));
  std::vector<hipStream_t> idle(512);
  for (hipStream_t& stream : idle) stream = new_stream(0);
  print_time("The same, with 512 idle streams", seconds(500, [&] { launch(nullptr), launch(blocking); }));
  for (hipStream_t stream : idle) OK(hipStreamDestroy(stream));

  OK(hipMemcpy(pinned, counter, sizeof *pinned, hipMemcpyDeviceToHost));
  require(*pinned == launches, "each launch ran, and in order");

  hipStream_t streams[8];
  for (hipStream_t& stream : streams) stream = new_stream();
  print_time("Launch, from 8 threads on 8 streams", seconds(1, [&] {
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
  print_time("Graph of 100 kernels, the host's share", seconds(10, [&] { OK(hipGraphLaunch(chain, a)); }, true));

  void* memory;
  print_time("Allocate and free 1 MiB in a stream", seconds(1000, [&] {
    OK(hipMallocAsync(&memory, 1 << 20, a));
    OK(hipFreeAsync(memory, a));
  }));
  print_time("Allocate and free 1 MiB", seconds(100, [&] { OK(hipMalloc(&memory, 1 << 20)), OK(hipFree(memory)); }));
}

static void copies() {
  const size_t size = 128 << 20;
  char *device, *pinned;
  std::vector<char> pageable(size, 1);
  OK(hipMalloc(&device, size));
  OK(hipHostMalloc(&pinned, size));
  std::memset(pinned, 2, size);
  auto bandwidth = [&](const char* name, char* to, const char* from) {
    std::printf("%s\t%.2f\tGB/s\n", name, size / 1e9 / seconds(1, [&] { OK(hipMemcpy(to, from, size, hipMemcpyDefault)); }));
  };
  bandwidth("Pinned to device", device, pinned);
  bandwidth("Device to pageable", pageable.data(), device);
  require(pageable[size - 1] == 2, "the pinned bytes arrived");
  pageable[size - 1] = 3;
  bandwidth("Pageable to device", device, pageable.data());
  bandwidth("Device to pinned", pinned, device);
  require(pinned[size - 1] == 3, "the pageable bytes arrived");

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
  std::printf("A copy beside a kernel\t%.1f\t%% of their sum\n", 100 * both / (copy_time + seconds(1, compute)));
}

int main() {
  calls();
  copies();
}

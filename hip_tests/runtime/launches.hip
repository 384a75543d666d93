// Launches that wait in a stream keep what they were given, and a running kernel holds up no other call.
#include "cases.h"

__global__ void hold(volatile int* is_open) {
  while (!*is_open) {}
}
__global__ void release(volatile int* is_open) { *is_open = 1; }

__device__ unsigned shape() { return gridDim.x * 1000 + gridDim.y * 100 + blockDim.x; }
__device__ bool is_first() { return threadIdx.x + blockIdx.x + blockIdx.y == 0; }
__host__ __device__ unsigned mix(unsigned sum, unsigned value) { return sum * 31 + value; }

__global__ void plain(unsigned* sum, unsigned value) {
  if (is_first()) *sum = mix(*sum, value + shape());
}
struct Many {
  unsigned values[300];
};
__global__ void with_many_arguments(char tag, Many many, unsigned* sum) {
  if (is_first()) *sum = mix(*sum, many.values[299] + tag);
}
struct TooMany {
  unsigned values[1000];
};
__global__ void with_spilled_arguments(TooMany many, unsigned* last) { *last = many.values[999]; }
__global__ void with_stack(unsigned* sum, unsigned value) {
  volatile unsigned stack[1024];
  stack[value % 1024] = value;
  if (is_first()) *sum = mix(*sum, stack[value % 1024] + 1);
}
__global__ void with_shared(unsigned* sum, unsigned value, unsigned words) {
  extern __shared__ unsigned shared[];
  if (threadIdx.x == 0) shared[words - 1] = value + 2;
  __syncthreads();
  if (is_first()) *sum = mix(*sum, shared[words - 1]);
}

// A stream, and the sum that its launches must leave.
struct Chain {
  hipStream_t stream = new_stream(hipStreamNonBlocking);
  unsigned *sum = pinned<unsigned>(), expected = 0, step = 0;

  // Kernels and shapes come round again, and arguments do not.
  void launch(unsigned count) {
    for (const unsigned end = step + count; step < end; step++) {
      const unsigned kind = step % 6, words = step % 12 == 3 ? 15000 : 8;
      const dim3 grid(1 + step % 3, 1 + step / 100 % 2), block(kind % 2 ? 32 : 64);
      Many many;
      many.values[299] = step;
      if (kind == 1) with_many_arguments<<<grid, block, 0, stream>>>(3, many, sum);
      else if (kind == 2) with_stack<<<grid, block, 0, stream>>>(sum, step);
      else if (kind == 3) with_shared<<<grid, block, 4 * words, stream>>>(sum, step, words);
      else plain<<<grid, block, 0, stream>>>(sum, step);
      const unsigned added[] = {grid.x * 1000 + grid.y * 100 + block.x, 3, 1, 2};
      expected = mix(expected, step + added[kind < 4 ? kind : 0]);
    }
    OK(hipGetLastError());
  }

  void finish() {
    OK(hipStreamSynchronize(stream));
    EXPECT(*sum == expected);
    OK(hipStreamDestroy(stream));
  }
};

// Keeps a stream busy with a kernel. A call that waits for that kernel fails the test, in place of hanging it.
struct Hold {
  volatile int* is_open = pinned<int>();
  std::thread watch;

  explicit Hold(hipStream_t stream) {
    *is_open = 0;
    hold<<<1, 1, 0, stream>>>(is_open);
    watch = std::thread([this] { await([this] { return *is_open; }); });
  }
  ~Hold() { *is_open = 1, watch.join(); }
};

CASE(waiting_launches_keep_their_kernel_shape_and_arguments) {
  std::vector<Chain> chains(12);
  {
    Hold held(chains[0].stream);
    hipEvent_t opened = new_event();
    OK(hipEventRecord(opened, chains[0].stream));
    for (Chain& chain : chains) OK(hipStreamWaitEvent(chain.stream, opened));
    for (Chain& chain : chains) chain.launch(200);
    for (Chain& chain : chains) EXPECT(*chain.sum == 0);
  }
  for (Chain& chain : chains) chain.finish();
}

CASE(other_streams_work_and_go_beside_a_running_kernel) {
  SKIP_UNLESS(has_concurrent_kernels(), "the device runs one kernel at a time");
  Chain waiting;
  unsigned* last = pinned<unsigned>();
  {
    Hold held(waiting.stream);
    waiting.launch(100);
    for (unsigned round = 1; round <= 16; round++) {
      Chain chain;
      TooMany many;
      char* large;
      many.values[999] = round;
      with_spilled_arguments<<<1, 1, 0, chain.stream>>>(many, last);
      // More than the runtime keeps in stock, so the wait gives it back to the driver.
      OK(hipMallocAsync(&large, 300 << 20, chain.stream));
      OK(hipMemcpyAsync(large, &many, sizeof many, hipMemcpyHostToDevice, chain.stream));
      OK(hipFreeAsync(large, chain.stream));
      chain.launch(100);
      chain.finish();
      EXPECT(*last == round);
    }
    EXPECT(*waiting.sum == 0);
  }
  waiting.finish();
}

__global__ void add_and_release(int* device, int* managed, volatile int* is_open) {
  *device += *managed;
  __threadfence_system();
  *is_open = 1;
}

CASE(a_first_launch_can_end_a_running_kernel) {
  SKIP_UNLESS(has_concurrent_kernels(), "the device runs one kernel at a time");
  hipStream_t waiting = new_stream(hipStreamNonBlocking), other = new_stream(hipStreamNonBlocking);
  int *sum = device_zeros<int>(1), *step, blocks = 0;
  OK(hipMallocManaged(&step, sizeof *step));
  *step = 7;
  // The second round has a kernel that is no longer new.
  for (int round = 0; round < 2; round++) {
    Hold held(waiting);
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add_and_release, 32, 0));
    add_and_release<<<1, 1, 0, other>>>(sum, step, held.is_open);
    OK(hipStreamSynchronize(waiting));
  }
  OK(hipStreamSynchronize(other));
  EXPECT(blocks > 0 && download(sum, 1)[0] == 14);
}

CASE(a_graph_runs_beside_a_running_kernel) {
  SKIP_UNLESS(has_concurrent_kernels(), "the device runs one kernel at a time");
  Chain waiting, chain;
  Hold held(waiting.stream);
  hipGraph_t graph;
  hipGraphExec_t executable;
  OK(hipStreamBeginCapture(chain.stream, hipStreamCaptureModeThreadLocal));
  chain.launch(1000);
  OK(hipStreamEndCapture(chain.stream, &graph));
  OK(hipGraphInstantiateWithFlags(&executable, graph, 0));
  for (int round = 0; round < 4; round++) {
    *chain.sum = 0;
    OK(hipGraphLaunch(executable, chain.stream));
    OK(hipStreamSynchronize(chain.stream));
    EXPECT(*chain.sum == chain.expected);
  }
  OK(hipGraphExecDestroy(executable));
}

CASE(a_waiting_copy_holds_up_no_other_thread) {
  int* value = device_zeros<int>(1);
  Hold held(nullptr);
  std::thread reader([&] { EXPECT(download(value, 1)[0] == 0); });
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  FAILS(hipStreamQuery(nullptr), hipErrorNotReady);
  *held.is_open = 1;
  reader.join();
}

CASE(a_full_stream_holds_up_no_other_thread) {
  SKIP_UNLESS(has_concurrent_kernels(), "the device runs one kernel at a time");
  Chain full, other;
  Hold held(full.stream);
  std::thread filler([&] { full.launch(5000); });
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  other.launch(100);
  release<<<1, 1, 0, other.stream>>>(held.is_open);
  other.finish();
  filler.join();
  full.finish();
}

CASE(threads_launch_side_by_side) {
  std::vector<Chain> chains(4);
  std::vector<std::thread> threads;
  for (Chain& chain : chains) threads.emplace_back([&] { chain.launch(500); });
  for (std::thread& thread : threads) thread.join();
  for (Chain& chain : chains) chain.finish();
}

CASE(a_stream_goes_on_after_its_last_kernel_is_unloaded) {
  Chain chain;
  int* value = device_zeros<int>(1);
  for (double bias = 0; bias < 3; bias++) {
    hipModule_t module;
    hipFunction_t scale;
    char factor = 1;
    void* arguments[] = {&value, &factor, &bias};
    OK(hipModuleLoad(&module, beside_program("kernels.co").c_str()));
    OK(hipModuleGetFunction(&scale, module, "scale"));
    for (int i = 0; i < 20; i++) OK(hipModuleLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, chain.stream, arguments, nullptr));
    OK(hipModuleUnload(module));
    chain.launch(100);
    EXPECT(download(value, 1)[0] == 100 + bias);
  }
  chain.finish();
}

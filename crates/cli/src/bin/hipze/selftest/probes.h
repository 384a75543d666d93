// Probes of the places where Intel's driver and compiler differ from AMD's. Each comment says what happens on an Intel
// GPU if hipze does not make up for the difference. All must pass on any device.
#include "common.h"

template <class T> static T* pinned(size_t count = 1) {
  T* memory;
  OK(hipHostMalloc(&memory, count * sizeof(T)));
  std::fill_n(memory, count, T());
  return memory;
}

static hipStream_t new_stream() {
  hipStream_t stream;
  OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  return stream;
}

static void finish() {
  OK(hipGetLastError());
  OK(hipDeviceSynchronize());
}

__global__ void twice(int* value) { *value *= 2; }

// On some devices a kernel's first launch waits for those that are running.
static void load_twice() {
  twice<<<1, 1>>>(zeros<int>(1));
  finish();
}

struct Flag { volatile int is_set, has_given_up; };

__global__ void poll_flag(Flag* flag, long polls) {
  while (!flag->is_set && polls > 0) polls--;
  flag->has_given_up = polls == 0;
}

// Keeps a stream busy with a kernel until it is released, or for some seconds. So a call that waits for the stream shows
// as a failure and not as a hang, and the other probes hold on a device whose polls never see the host's write.
class Busy {
  Flag* flag = pinned<Flag>();
  long polls = 1000;

 public:
  Busy() {
    auto is_short = [&] { return seconds_for([&] { poll_flag<<<1, 1>>>(flag, polls), finish(); }) < 0.05; };
    // One long run may be due to the compiler, or to other processes.
    while (is_short() || is_short() || is_short()) polls *= 2;
    polls *= 60;
    flag->has_given_up = 0;
  }
  void occupy(hipStream_t stream) { poll_flag<<<1, 1, 0, stream>>>(flag, polls); }
  bool has_given_up() const { return flag->has_given_up; }
  void release() { flag->is_set = 1; }
};

// The same with a host function.
class Held {
  std::atomic<bool> is_released{false}, is_late{false};

 public:
  void occupy(hipStream_t stream) {
    OK(hipLaunchHostFunc(stream, [](void* data) {
      Held* held = static_cast<Held*>(data);
      for (int naps = 0; naps < 4000 && !held->is_released; naps++) usleep(1000);
      held->is_late = !held->is_released;
    }, this));
  }
  bool has_given_up() const { return is_late; }
  void release() { is_released = true; }
};

static int expected_devices;

// Each family of GPUs has a driver handle, all with one UUID, so one can be taken for another. And registered pages are
// mapped for one device only.
static void every_device() {
  int count;
  OK(hipGetDeviceCount(&count));
  EXPECT(count >= expected_devices);
  int* host = static_cast<int*>(std::aligned_alloc(4096, 4096));
  for (int device = 0; device < count; device++) {
    int* mapped;
    OK(hipSetDevice(device));
    OK(hipHostRegister(host, 4096, hipHostRegisterMapped));
    OK(hipHostGetDevicePointer((void**)&mapped, host, 0));
    *host = device + 1;
    twice<<<1, 1>>>(mapped);
    finish();
    EXPECT(*host == 2 * device + 2);
    OK(hipHostUnregister(host));
  }
}

__global__ void rotate_first(int* out, unsigned count) {
  __shared__ int cells[256];
  if (threadIdx.x >= count) return;
  int value = threadIdx.x;
  for (int round = 0; round < 3; round++) {
    cells[threadIdx.x] = value;
    __syncthreads();
    value = cells[(threadIdx.x + 20) % count];
    __syncthreads();
  }
  out[blockIdx.x * 256 + threadIdx.x] = value;
}

// A barrier waits for ever for the warps that have returned.
static void return_before_barrier() {
  for (unsigned count : {64, 70}) {
    int* out = zeros<int>(64 * 256);
    rotate_first<<<64, 256>>>(out, count);
    const auto got = download(out, 64 * 256);
    for (unsigned i = 0; i < 64 * 256; i++) EXPECT(got[i] == int(i % 256 < count ? (i % 256 + 60) % count : 0));
  }
}

// A volatile load is served from the L1 cache, and never sees the write.
static void poll_of_host_memory() {
  Busy busy;
  busy.occupy(nullptr);
  usleep(100000);
  busy.release();
  finish();
  EXPECT(!busy.has_given_up());
}

struct Exchange { volatile int question, padding[63], answer; int tickets, heard; };

// The first block to start asks, and polls for the answer. The last block to start gives it.
__global__ void converse(Exchange* exchange) {
  const int ticket = atomicAdd(&exchange->tickets, 1);
  if (ticket == 0) {
    exchange->question = exchange->answer + 1;
    __threadfence();
    while (exchange->answer == 0) {}
    exchange->heard = exchange->answer;
  } else if (ticket == int(gridDim.x) - 1) {
    while (exchange->question == 0) {}
    exchange->answer = exchange->question + 1;
  }
}

// The same, between multiprocessors.
static void poll_of_another_block() {
  const int blocks = properties().multiProcessorCount;
  if (blocks < 2) skip("the device runs one block at a time");
  Exchange* exchange = zeros<Exchange>(1);
  void* arguments[] = {&exchange};
  // A GPU runs this few blocks at once in any launch, but the CPU need not.
  if (properties().cooperativeLaunch) OK(hipLaunchCooperativeKernel((void*)converse, blocks, 1, arguments, 0, nullptr));
  else converse<<<blocks, 1>>>(exchange);
  EXPECT(download(&exchange->heard, 1)[0] == 2);
}

__global__ void chatter(const char* text) {
  for (int line = 0; line < 100; line++) printf("%s\n", text);
}

// The same in printf, whose threads poll for room in a buffer of 4 MiB.
static void printing_past_buffer() {
  char* text = pinned<char>(500);
  std::memset(text, 'x', 499);
  FILE* captured = std::tmpfile();
  dup2(fileno(captured), STDOUT_FILENO);
  chatter<<<4, 64>>>(text);
  finish();
  std::fflush(stdout);
  EXPECT(lseek(STDOUT_FILENO, 0, SEEK_END) == 4 * 64 * 100 * 500);
}

__global__ void ping_pong(int* from, int* to, int steps) {
  for (int step = 0; step < steps; step++) {
    to[threadIdx.x] = from[threadIdx.x] + 1;
    int* old = from;
    from = to, to = old;
  }
}

// The compiler loses track of the pointers, so the driver does not make their memory resident.
static void swapped_pointers() {
  int *first = zeros<int>(1 << 20), *second = zeros<int>(1 << 20);
  ping_pong<<<1, 32>>>(first, second, 4);
  EXPECT(download(first, 32) == std::vector<int>(32, 4) && download(second, 32) == std::vector<int>(32, 3));
}

__global__ void through_shuffle(int* out) { ((int*)__shfl((unsigned long long)out, 0))[threadIdx.x] += 10; }

static void shuffled_pointer() {
  int* out = zeros<int>(1 << 20);
  through_shuffle<<<1, 32>>>(out);
  EXPECT(download(out, 32) == std::vector<int>(32, 10));
}

__global__ void count_threads(int* total) { __atomic_fetch_add(total, 1, __ATOMIC_RELAXED); }

// The kernel is refused, as the device has no atomics on host memory.
static void system_atomic_on_device_memory() {
  int* total = zeros<int>(1);
  count_threads<<<40, 64>>>(total);
  EXPECT(download(total, 1)[0] == 40 * 64);
}

// The host's wait for an event also waits for all that the engine has.
static void event_wait_with_later_work() {
  Busy busy;
  load_twice();
  hipStream_t stream = new_stream();
  hipEvent_t event;
  OK(hipEventCreateWithFlags(&event, hipEventDisableTiming));
  twice<<<1, 1, 0, stream>>>(zeros<int>(1));
  OK(hipEventRecord(event, stream));
  busy.occupy(stream);
  OK(hipEventSynchronize(event));
  EXPECT(!busy.has_given_up());
  busy.release();
  finish();
}

// So the thread that is to run a host function waits for the stream, which waits for the host function.
static void host_function_on_busy_stream() {
  Busy busy;
  load_twice();
  hipStream_t stream = new_stream();
  int* value = pinned<int>();
  busy.occupy(stream);
  OK(hipLaunchHostFunc(stream, [](void* value) { *static_cast<int*>(value) = 21; }, value));
  twice<<<1, 1, 0, stream>>>(value);
  usleep(50000);
  busy.release();
  finish();
  EXPECT(*value == 42);
}

// Managed memory moves to the GPU when a launch is submitted, so the kernel misses what the host writes after that.
static void host_function_on_managed_memory() {
  load_twice();
  hipStream_t stream = new_stream();
  int* value;
  OK(hipMallocManaged(&value, sizeof *value));
  *value = 1;
  Held held;
  twice<<<1, 1, 0, stream>>>(value);
  held.occupy(stream);
  OK(hipLaunchHostFunc(stream, [](void* value) { *static_cast<int*>(value) += 5; }, value));
  twice<<<1, 1, 0, stream>>>(value);
  held.release();
  finish();
  EXPECT(*value == 14);
}

// All streams share one engine, so one that waits for the host holds up the others.
static void host_function_beside_other_stream() {
  load_twice();
  int* values = pinned<int>(2);
  values[0] = values[1] = 21;
  hipStream_t waiting = new_stream(), other = new_stream();
  Held held;
  held.occupy(waiting);
  twice<<<1, 1, 0, waiting>>>(values);
  twice<<<1, 1, 0, other>>>(values + 1);
  OK(hipStreamSynchronize(other));
  EXPECT(!held.has_given_up() && values[0] == 21 && values[1] == 42);
  held.release();
  finish();
  EXPECT(values[0] == 42);
}

// And one that waits for a value holds up the kernel that is to write it.
static void value_wait_before_write() {
  load_twice();
  hipStream_t waiter = new_stream(), writer = new_stream();
  for (int* cells : {pinned<int>(2), zeros<int>(2)}) {
    const int start = 4;
    OK(hipMemcpy(cells, &start, sizeof start, hipMemcpyDefault));
    finish();
    OK(hipStreamWaitValue32(waiter, cells, 8, hipStreamWaitValueEq));
    OK(hipMemcpyAsync(cells + 1, cells, sizeof(int), hipMemcpyDefault, waiter));
    twice<<<1, 1, 0, writer>>>(cells);
    finish();
    int copied;
    OK(hipMemcpy(&copied, cells + 1, sizeof copied, hipMemcpyDefault));
    EXPECT(copied == 8);
  }
}

// The driver makes a small copy on the calling thread, once the stream is empty.
template <class Obstacle> static void small_copies() {
  const int most = 12800;
  int *up = pinned<int>(most), *down = pinned<int>(4 * most), *device = zeros<int>(2 * most);
  std::fill_n(up, most, 3);
  const std::vector<int> pageable(most, 5);
  hipStream_t stream = new_stream();
  Obstacle obstacle;
  obstacle.occupy(stream);
  int copied = 0;
  for (int count : {1, 16, 500, most}) {
    const size_t size = count * sizeof(int);
    OK(hipMemcpyAsync(device, up, size, hipMemcpyHostToDevice, stream));
    OK(hipMemcpyAsync(device + count, pageable.data(), size, hipMemcpyHostToDevice, stream));
    OK(hipMemcpyAsync(down + 2 * copied, device, 2 * size, hipMemcpyDeviceToHost, stream));
    copied += count;
  }
  EXPECT(!obstacle.has_given_up() && down[0] == 0);
  obstacle.release();
  finish();
  EXPECT(std::count(down, down + 4 * most, 3) == copied && std::count(down, down + 4 * most, 5) == copied);
}

// A wait for a list frees the patterns of its fills without a lock. That race is rare, so a pass proves little.
static void fills_during_wait() {
  const int fills = 5000, width = 16;
  int* cells = zeros<int>(fills * width);
  hipStream_t stream = new_stream();
  std::atomic<bool> is_done{false};
  std::thread waiter([&] {
    while (!is_done) OK(hipStreamSynchronize(stream));
  });
  for (int fill = 0; fill < fills; fill++) OK(hipMemsetD32Async(cells + fill * width, fill * 65537 + 1, width, stream));
  is_done = true;
  waiter.join();
  finish();
  const auto got = download(cells, fills * width);
  for (int i = 0; i < fills * width; i++) EXPECT(got[i] == i / width * 65537 + 1);
}

__global__ void read_clock(long long* ticks) { *ticks = clock64(); }

// Only newer compilers have a clock for kernels.
static void kernel_clock() {
  long long* ticks = zeros<long long>(2);
  read_clock<<<1, 1>>>(ticks);
  const hipError_t status = hipGetLastError();
  if (status == hipErrorInvalidImage) skip("the driver cannot build the kernel");
  OK(status);
  read_clock<<<1, 1>>>(ticks + 1);
  const auto got = download(ticks, 2);
  // Multiprocessors need not share a clock.
  EXPECT(got[0] != got[1]);
}

// The driver maps physical memory at one address only.
static void memory_mapped_twice() {
  int is_supported;
  OK(hipDeviceGetAttribute(&is_supported, hipDeviceAttributeVirtualMemoryManagementSupported, 0));
  if (!is_supported) skip("the device has no virtual memory management");
  hipMemAllocationProp kind{};
  kind.type = hipMemAllocationTypePinned, kind.location.type = hipMemLocationTypeDevice;
  size_t page;
  char* addresses;
  hipMemGenericAllocationHandle_t memory;
  OK(hipMemGetAllocationGranularity(&page, &kind, hipMemAllocationGranularityMinimum));
  OK(hipMemCreate(&memory, page, &kind, 0));
  OK(hipMemAddressReserve((void**)&addresses, 2 * page, 0, nullptr, 0));
  OK(hipMemMap(addresses, page, 0, memory, 0));
  const hipError_t status = hipMemMap(addresses + page, page, 0, memory, 0);
  if (status == hipErrorNotSupported) skip("the second mapping is refused");
  OK(status);
  const hipMemAccessDesc access{kind.location, hipMemAccessFlagsProtReadWrite};
  OK(hipMemSetAccess(addresses, 2 * page, &access, 1));
  OK(hipMemset(addresses, 7, 64));
  EXPECT(download(addresses + page, 64) == std::vector<char>(64, 7));
}

template <int count> __global__ void accumulate(float* out, int rounds, float one) {
  float sums[count];
#pragma unroll
  for (int i = 0; i < count; i++) sums[i] = i + threadIdx.x;
  for (int round = 0; round < rounds; round++) {
#pragma unroll
    for (int i = 0; i < count; i++) sums[i] = fmaf(sums[i], one, one);
  }
  float total = 0;
#pragma unroll
  for (int i = 0; i < count; i++) total += sums[i];
  out[blockIdx.x * blockDim.x + threadIdx.x] = total;
}

template <int count> static void time_accumulators() {
  const int blocks = 32 * properties().multiProcessorCount, threads = blocks * 128, rounds = (1 << 17) / count;
  float* out = zeros<float>(threads);
  auto once = [&] { return seconds_for([&] { accumulate<count><<<blocks, 128>>>(out, rounds, 1), finish(); }); };
  const double seconds = std::min({once(), once(), once()});
  const auto got = download(out, threads);
  for (int i = 0; i < threads; i++) EXPECT(got[i] == count * (rounds + i % 128) + count * (count - 1) / 2);
  std::printf("%3d accumulators   %8.1f GFLOP/s\n", count, 2.0 * count * rounds * threads / seconds / 1e9);
}

// Without the large register file, the later kernels spill, and their rates fall far below the first's.
static void many_registers() { time_accumulators<16>(), time_accumulators<64>(), time_accumulators<96>(); }

// Each command costs a barrier, and copies wait for other streams' kernels. Both only cost time, so they are reported.
static void lists_and_engines() {
  const size_t size = 16 << 20;
  char *device = zeros<char>(size), *host = pinned<char>(size);
  OK(hipMemset(device, 7, size));
  hipStream_t computing = new_stream(), copying = new_stream();
  Busy busy;
  busy.occupy(computing);
  OK(hipMemcpyAsync(host, device, size, hipMemcpyDeviceToHost, copying));
  auto has_arrived = [&] { return static_cast<volatile char*>(host)[size - 1] == 7; };
  for (int naps = 0; naps < 1000 && !has_arrived(); naps++) usleep(1000);
  const bool overlaps = has_arrived() && !busy.has_given_up();
  busy.release();
  finish();
  EXPECT(size_t(std::count(host, host + size, 7)) == size);
  hipzeNativeStream native;
  OK(hipzeStreamGetNative(&native, new_stream()));
  std::printf("in-order lists           %s\n", native.inOrder ? "yes" : "no");
  std::printf("a copy beside a kernel   %s\n", overlaps ? "yes" : "no");
}

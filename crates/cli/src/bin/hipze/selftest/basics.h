// Checks of what every program uses.
#include "common.h"

static void copies_and_fills() {
  const size_t size = (8 << 20) + 3;
  std::vector<char> bytes(size);
  for (size_t i = 0; i < size; i++) bytes[i] = i % 251;
  char *first = zeros<char>(size), *second = zeros<char>(size);
  OK(hipMemcpy(first, bytes.data(), size, hipMemcpyHostToDevice));
  OK(hipMemset(first + 1, 7, 1001));
  OK(hipMemcpy(second, first, size, hipMemcpyDeviceToDevice));
  std::memset(&bytes[1], 7, 1001);
  EXPECT(download(second, size) == bytes);
}

__global__ void add_index(int* cells) { cells[threadIdx.x] += threadIdx.x; }

static void updates_in_place(int* host, int* device) {
  for (int i = 0; i < 256; i++) host[i] = 1000;
  add_index<<<1, 256>>>(device);
  OK(hipGetLastError());
  OK(hipDeviceSynchronize());
  for (int i = 0; i < 256; i++) EXPECT(host[i] == 1000 + i);
}

static void pinned_memory() {
  int* cells;
  OK(hipHostMalloc(&cells, 1024));
  updates_in_place(cells, cells);
}

static void managed_memory() {
  int* cells;
  OK(hipMallocManaged(&cells, 1024));
  updates_in_place(cells, cells);
}

static void registered_memory() {
  int *host = static_cast<int*>(std::aligned_alloc(4096, 4096)), *device;
  OK(hipHostRegister(host, 4096, hipHostRegisterMapped));
  OK(hipHostGetDevicePointer((void**)&device, host, 0));
  updates_in_place(host, device);
}

struct Large { int* out; int values[700]; };
__device__ int scale;
__constant__ int offsets[4] = {1, 2, 3, 4};

__global__ void unpack(Large large) { large.out[threadIdx.x] = large.values[threadIdx.x] * scale + offsets[threadIdx.x % 4]; }

static void arguments_and_variables() {
  Large large{zeros<int>(700), {}};
  for (int i = 0; i < 700; i++) large.values[i] = i;
  const int three = 3;
  OK(hipMemcpyToSymbol(HIP_SYMBOL(scale), &three, sizeof three));
  unpack<<<1, 700>>>(large);
  const auto got = download(large.out, 700);
  for (int i = 0; i < 700; i++) EXPECT(got[i] == 3 * i + i % 4 + 1);
}

__global__ void reverse_first(int* out, unsigned count) {
  extern __shared__ int cells[];
  if (threadIdx.x >= count) return;
  cells[threadIdx.x] = threadIdx.x + 1;
  __syncthreads();
  out[threadIdx.x] = cells[count - 1 - threadIdx.x];
}

static void shared_memory() {
  int* out = zeros<int>(256);
  reverse_first<<<1, 256, 150 * sizeof(int)>>>(out, 150);
  const auto got = download(out, 256);
  for (int i = 0; i < 256; i++) EXPECT(got[i] == (i < 150 ? 150 - i : 0));
}

__global__ void exchange(unsigned* out) {
  const unsigned id = threadIdx.y * blockDim.x + threadIdx.x;
  out[2 * id] = __shfl_xor(id, 21);
  if (id % 3 == 0) out[2 * id + 1] = __ballot(id % 2 == 0);
}

static void warps() {
  unsigned* out = zeros<unsigned>(2 * 96);
  exchange<<<1, dim3(12, 8)>>>(out);
  const auto got = download(out, 2 * 96);
  for (unsigned id = 0; id < 96; id++) {
    unsigned votes = 0;
    for (unsigned lane = 0; lane < 32; lane++) votes |= unsigned((id / 32 * 32 + lane) % 6 == 0) << lane;
    EXPECT(got[2 * id] == (id ^ 21));
    EXPECT(got[2 * id + 1] == (id % 3 == 0 ? votes : 0));
  }
}

struct Totals { unsigned long long wide; float real; int largest; };

__global__ void tally(Totals* totals) {
  atomicAdd(&totals->wide, 1ull << 32);
  atomicAdd(&totals->real, 0.5f);
  atomicMax(&totals->largest, int(blockIdx.x * blockDim.x + threadIdx.x));
}

static void atomics() {
  Totals* totals = zeros<Totals>(1);
  tally<<<100, 200>>>(totals);
  const Totals got = download(totals, 1)[0];
  EXPECT(got.wide == 20000ull << 32 && got.real == 10000 && got.largest == 19999);
}

template <class T> __host__ __device__ T formula(T x) { return std::sin(x) + std::exp(x / 64) + std::sqrt(x) / (x + 3); }
template <class T> __global__ void evaluate(T* out) { out[threadIdx.x] = formula(T(threadIdx.x)); }

template <class T> static void maths() {
  if (sizeof(T) == 8 && !properties().arch.hasDoubles) skip("the device has no fp64");
  T* out = zeros<T>(128);
  evaluate<<<1, 128>>>(out);
  const auto got = download(out, 128);
  for (int i = 0; i < 128; i++) EXPECT(std::fabs(got[i] - formula<double>(i)) < (sizeof(T) == 8 ? 1e-14 : 1e-5));
}

__global__ void speak(int number) { printf("%d %s\n", number, number % 2 ? "odd" : "even"); }

static void printing() {
  FILE* captured = std::tmpfile();
  dup2(fileno(captured), STDOUT_FILENO);
  speak<<<1, 1>>>(7);
  OK(hipDeviceSynchronize());
  std::fflush(stdout);
  std::rewind(captured);
  char line[20] = "";
  EXPECT(std::fgets(line, sizeof line, captured) && std::strcmp(line, "7 odd\n") == 0);
}

__global__ void append(unsigned* log, unsigned value) { *log = *log * 31 + value; }

// Each step is ordered after the one before, by the default stream's rules, by an event, or by a host function.
static void stream_order() {
  unsigned *log = zeros<unsigned>(1), expected = 0;
  hipStream_t blocking, independent;
  hipEvent_t event;
  OK(hipStreamCreate(&blocking));
  OK(hipStreamCreateWithFlags(&independent, hipStreamNonBlocking));
  OK(hipEventCreateWithFlags(&event, hipEventDisableTiming));
  auto step = [&](hipStream_t stream, unsigned value) {
    append<<<1, 1, 0, stream>>>(log, value);
    expected = expected * 31 + value;
  };
  for (unsigned round = 0; round < 500; round++) {
    step(nullptr, 1), step(blocking, 2), step(blocking, round);
    OK(hipEventRecord(event, blocking));
    OK(hipStreamWaitEvent(independent, event, 0));
    step(independent, 4);
    OK(hipEventRecord(event, independent));
    OK(hipStreamWaitEvent(hipStreamPerThread, event, 0));
    step(hipStreamPerThread, 5);
  }
  EXPECT(download(log, 1)[0] == expected);
}

static void host_functions() {
  static std::atomic<bool> is_open;
  unsigned* log;
  OK(hipHostMalloc(&log, sizeof *log));
  *log = 0;
  append<<<1, 1>>>(log, 1);
  OK(hipLaunchHostFunc(nullptr, [](void* log) {
    while (!is_open) usleep(100);
    *static_cast<unsigned*>(log) += 1;
  }, log));
  append<<<1, 1>>>(log, 3);
  usleep(50000);
  EXPECT(hipStreamQuery(nullptr) == hipErrorNotReady);
  is_open = true;
  OK(hipDeviceSynchronize());
  EXPECT(*log == 2 * 31 + 3);
}

static void event_times() {
  hipEvent_t start, stop;
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&stop));
  const double whole = seconds_for([&] {
    OK(hipEventRecord(start, nullptr));
    OK(hipEventSynchronize(start));
    usleep(100000);
    OK(hipEventRecord(stop, nullptr));
    OK(hipEventSynchronize(stop));
  });
  float milliseconds;
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  EXPECT(milliseconds > 99 && milliseconds < whole * 1010);
}

__global__ void nothing() {}

static void overhead() {
  auto each = [](int count, auto work) {
    work();
    OK(hipDeviceSynchronize());
    return seconds_for([&] {
      for (int i = 0; i < count; i++) work();
      OK(hipDeviceSynchronize());
    }) / count;
  };
  const size_t size = 64 << 20;
  char *device = zeros<char>(size), *host;
  OK(hipHostMalloc(&host, size));
  std::memset(host, 1, size);
  std::printf("launch             %8.2f us\n", 1e6 * each(5000, [] { nothing<<<1, 32>>>(); }));
  std::printf("launch and wait    %8.2f us\n", 1e6 * each(1000, [] { nothing<<<1, 32>>>(); OK(hipStreamSynchronize(nullptr)); }));
  std::printf("host function      %8.2f us\n", 1e6 * each(500, [] { OK(hipLaunchHostFunc(nullptr, [](void*) {}, nullptr)); }));
  std::printf("pinned to device   %8.2f GB/s\n", size / 1e9 / each(4, [&] { OK(hipMemcpy(device, host, size, hipMemcpyDefault)); }));
  OK(hipGetLastError());
}

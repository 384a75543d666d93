// Fails each Level Zero call of a broad workload in turn, each in a process of its own: once for lack of memory, and
// once by losing the device. An argument such as 57:lost runs that one case.
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <set>
#include <string>

#include "check.h"

constexpr int count = 20000;
constexpr size_t bytes = count * sizeof(int);

__device__ int variable = 5;

struct Large {
  int values[600];
};

// Running a kernel twice gives the same as once, since a failed call may have done part of its work.
__global__ void add(int* to, const int* from, int amount) {
  for (int index = threadIdx.x; index < count; index += blockDim.x) to[index] = from[index] + amount;
}

__global__ void add_all_kinds(int* to, const int* from, Large large) {
  extern __shared__ int shared[];
  int* scratch = static_cast<int*>(malloc(sizeof(int)));
  if (!scratch) printf("no heap\n");
  *scratch = *shared = variable + large.values[599];
  for (int index = 0; index < count; index++) to[index] = from[index] + *scratch;
  free(scratch);
}

bool is_loss;
int failures;
struct Lost {};

// Lack of memory is no lasting error: the call succeeds when it is made again.
template <class Call> void attempt(int line, Call call) {
  for (hipError_t error; (error = call()) != hipSuccess;) {
    std::fprintf(stderr, "line %d gave %s\n", line, hipGetErrorName(error));
    EXPECT(hipGetLastError() == error);
    if (is_loss && error == hipErrorLaunchFailure) throw Lost{};
    EXPECT(!is_loss && error == hipErrorOutOfMemory && ++failures == 1);
  }
}
#define TRY(...) attempt(__LINE__, [&] { return __VA_ARGS__; })
#define LAUNCH(...) attempt(__LINE__, [&] { __VA_ARGS__; return hipPeekAtLastError(); })

void expect_all(const int* values, int value) {
  for (int index = 0; index < count; index++) EXPECT(values[index] == value);
}

// These outlive a workload that ends early, until the reset has waited for their users.
alignas(4096) int registered[count + 1];
int pageable[count];
std::atomic<int> host_functions;

void workload() {
  int *a, *b, *c, *pinned, *managed, *pooled;
  hipStream_t blocking, apart;
  hipEvent_t start, end, plain;
  TRY(hipMalloc(&a, bytes));
  TRY(hipMalloc(&b, bytes));
  TRY(hipMalloc(&c, bytes));
  TRY(hipHostMalloc(&pinned, bytes));
  TRY(hipMallocManaged(&managed, bytes));
  TRY(hipHostRegister(registered + 1, bytes, 0));
  TRY(hipStreamCreate(&blocking));
  TRY(hipStreamCreateWithFlags(&apart, hipStreamNonBlocking));
  TRY(hipEventCreate(&start));
  TRY(hipEventCreate(&end));
  TRY(hipEventCreateWithFlags(&plain, hipEventDisableTiming));

  // Each step needs the one before it, on another stream.
  std::fill_n(pageable, count, 1);
  TRY(hipEventRecord(start, blocking));
  TRY(hipMemcpyAsync(a, pageable, bytes, hipMemcpyHostToDevice, blocking));
  LAUNCH(add<<<1, 32>>>(b, a, 1));
  LAUNCH(add<<<1, 32, 0, blocking>>>(c, b, 1));
  TRY(hipEventRecord(plain, blocking));
  TRY(hipStreamWaitEvent(apart, plain, 0));
  TRY(hipMallocAsync(&pooled, bytes, apart));
  Large large{};
  large.values[599] = 2;
  LAUNCH(add_all_kinds<<<1, 1, 4, apart>>>(pooled, c, large));
  TRY(hipMemcpyAsync(pinned, pooled, bytes, hipMemcpyDeviceToHost, apart));
  TRY(hipFreeAsync(pooled, apart));
  host_functions = 0;
  auto function = [](void* values) {
    expect_all(static_cast<int*>(values), 10);
    host_functions++;
  };
  TRY(hipLaunchHostFunc(apart, function, pinned));
  TRY(hipEventRecord(end, apart));
  TRY(hipEventSynchronize(end));
  EXPECT(host_functions == 1);
  float milliseconds;
  TRY(hipEventElapsedTime(&milliseconds, start, end));
  TRY(hipStreamSynchronize(apart));
  TRY(hipStreamQuery(apart));

  int value = 0;
  TRY(hipMemcpyFromSymbol(&value, HIP_SYMBOL(variable), sizeof value));
  EXPECT(value == 5);
  TRY(hipMemsetD32(a, 7, count));
  TRY(hipMemset2D(b, 400, 0, 200, 100));
  TRY(hipMemcpy2D(b, 400, a, 400, 200, 100, hipMemcpyDeviceToDevice));
  TRY(hipMemcpy(registered + 1, a, bytes, hipMemcpyDeviceToHost));
  expect_all(registered + 1, 7);
  TRY(hipMemPrefetchAsync(managed, bytes, 0, blocking));
  TRY(hipStreamWriteValue32(blocking, pinned, 77, 0));
  TRY(hipStreamWaitValue32(blocking, pinned, 77, hipStreamWaitValueEq, ~0u));

  // A chain that is recorded at its second launch, and a graph with a side branch.
  for (bool has_branch : {false, true}) {
    hipGraph_t graph;
    hipGraphExec_t executable;
    TRY(hipStreamBeginCapture(blocking, hipStreamCaptureModeRelaxed));
    LAUNCH(add<<<1, 32, 0, blocking>>>(b, a, 1));
    TRY(hipEventRecord(plain, blocking));
    if (has_branch) TRY(hipStreamWaitEvent(apart, plain, 0));
    LAUNCH(add<<<1, 32, 0, has_branch ? apart : blocking>>>(managed, b, 1 + has_branch));
    LAUNCH(add<<<1, 32, 0, blocking>>>(c, b, 1));
    TRY(hipEventRecord(plain, has_branch ? apart : blocking));
    TRY(hipStreamWaitEvent(blocking, plain, 0));
    LAUNCH(add<<<1, 32, 0, blocking>>>(c, managed, 1));
    TRY(hipStreamEndCapture(blocking, &graph));
    TRY(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    for (int launch = 0; launch < 2; launch++) TRY(hipGraphLaunch(executable, blocking));
    TRY(hipMemcpy(pageable, c, bytes, hipMemcpyDeviceToHost));
    expect_all(pageable, 10 + has_branch);
    TRY(hipGraphExecDestroy(executable));
    TRY(hipGraphDestroy(graph));
  }

  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 0};
  hipMemAccessDesc access{properties.location, hipMemAccessFlagsProtReadWrite};
  hipMemGenericAllocationHandle_t physical;
  const size_t size = 2 << 20;
  void* mapped;
  TRY(hipMemAddressReserve(&mapped, size, 0, nullptr, 0));
  TRY(hipMemCreate(&physical, size, &properties, 0));
  TRY(hipMemMap(mapped, size, 0, physical, 0));
  TRY(hipMemSetAccess(mapped, size, &access, 1));
  LAUNCH(add<<<1, 32, 0, hipStreamPerThread>>>(static_cast<int*>(mapped), a, 1));
  TRY(hipMemcpy(pageable, mapped, bytes, hipMemcpyDeviceToHost));
  expect_all(pageable, 8);
  TRY(hipMemUnmap(mapped, size));
  TRY(hipMemRelease(physical));
  TRY(hipMemAddressFree(mapped, size));

  // The reset must release the rest.
  LAUNCH(add<<<1, 32, 0, blocking>>>(b, a, 1));
  TRY(hipStreamDestroy(blocking));
  TRY(hipFree(a));
  TRY(hipHostUnregister(registered + 1));
  TRY(hipHostFree(pinned));
  TRY(hipEventDestroy(start));
  TRY(hipDeviceSynchronize());
}

int run(const std::string& failure) {
  setenv("HIPZE_DRIVER_FAIL", failure.c_str(), 1);
  setenv("HIPZE_DEVICE", "cpu", 1);
  is_loss = failure.find("lost") != std::string::npos;
  int devices, can_register;
  // A driver that fails while it starts offers no device, or one that says what it lacks.
  if (hipGetDeviceCount(&devices) == hipErrorNoDevice) return 0;
  OK(hipDeviceGetAttribute(&can_register, hipDeviceAttributeHostRegisterSupported, 0));
  if (!can_register) return 0;
  try {
    TRY(hipFree(nullptr));
  } catch (Lost) {
    // The program had nothing on the device yet, so it may just try again.
  }
  try {
    workload();
  } catch (Lost) {
    // Until a reset, all calls that use the device give the error, and reading it does not clear it.
    int* memory;
    EXPECT(hipDeviceSynchronize() == hipErrorLaunchFailure && hipStreamQuery(0) == hipErrorLaunchFailure);
    EXPECT(hipMalloc(&memory, 4) == hipErrorLaunchFailure);
    add<<<1, 32>>>(nullptr, nullptr, 0);
    EXPECT(hipGetLastError() == hipErrorLaunchFailure);
    OK(hipDeviceReset());
    workload();
  }
  OK(hipDeviceReset());
  return 0;
}

// Gives what the process printed, and its status.
std::string run_apart(const std::string& failure, int* status) {
  int ends[2];
  EXPECT(pipe(ends) == 0);
  pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], 2);
    alarm(60);
    std::exit(run(failure));
  }
  close(ends[1]);
  std::string output;
  char buffer[4096];
  for (ssize_t length; (length = read(ends[0], buffer, sizeof buffer)) > 0;) output.append(buffer, length);
  close(ends[0]);
  EXPECT(waitpid(child, status, 0) == child);
  return output;
}

int main(int words, char** word) {
  if (words > 1) return run(word[1]);
  std::set<std::string> functions;
  int cases = 0, errors = 0, wrong = 0;
  for (const char* kind : {":memory", ":lost"}) {
    for (int call = 1; wrong < 20; call++, cases++) {
      int status;
      const std::string output = run_apart(std::to_string(call) + kind, &status);
      auto has = [&](const char* text) { return output.find(text) != std::string::npos; };
      if (status != 0 || has("left at exit") || has("strict mode:") || has("panicked")) {
        std::fprintf(stderr, "--- %d%s ended with %#x:\n%s", call, kind, status, output.c_str());
        wrong++;
      }
      if (!has("failing call")) break;
      errors += has(" gave hipError");
      const size_t name = output.find(", ", output.find("failing call")) + 2;
      functions.insert(output.substr(name, output.find('\n', name) - name));
    }
  }
  std::printf("%d cases in %zu functions; %d reached the program as an error\n", cases, functions.size(), errors);
  EXPECT(wrong == 0 && functions.size() > 40 && errors > cases / 4);
}

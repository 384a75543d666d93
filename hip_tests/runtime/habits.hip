// What the habits of Intel's driver must not break. Each case holds on any device, and means most under
// HIPZE_DRIVER_LIKE, which has those habits.
#include <dlfcn.h>

#include "cases.h"

__global__ void spin(volatile int* is_released) {
  while (!*is_released) {}
}
__global__ void twice(int* value) { *value *= 2; }

// Keeps a stream busy with a kernel until the end of the scope.
struct Busy {
  volatile int* is_released = pinned<int>();
  explicit Busy(hipStream_t stream) {
    spin<<<1, 1, 0, stream>>>(is_released);
    OK(hipGetLastError());
  }
  ~Busy() { *is_released = 1; }
};

static std::string like(const char* profiles) {
  return std::string("-u HIP_VISIBLE_DEVICES -u ZE_ENABLE_ALT_DRIVERS -u HIPZE_DRIVER_API HIPZE_DEVICE=cpu ") +
         "HIPZE_DRIVER_LIKE=" + profiles;
}

CASE(a_wait_for_an_event_does_not_wait_for_later_work) {
  hipStream_t stream = new_stream();
  hipEvent_t event = new_event();
  twice<<<1, 1, 0, stream>>>(device_zeros<int>(1));
  OK(hipEventRecord(event, stream));
  Busy later(stream);
  OK(hipEventSynchronize(event));
}

CASE(a_wait_for_a_stream_does_not_wait_for_later_work_of_another) {
  hipStream_t first = new_stream(), second = new_stream();
  twice<<<1, 1, 0, first>>>(device_zeros<int>(1));
  Busy later(second);
  await([&] { return hipStreamQuery(first) == hipSuccess; });
  OK(hipStreamSynchronize(first));
}

CASE(a_host_function_runs_on_a_busy_stream) {
  hipStream_t stream = new_stream();
  int* value = pinned<int>();
  {
    Busy earlier(stream);
    OK(hipLaunchHostFunc(stream, [](void* value) { *static_cast<int*>(value) = 21; }, value));
    twice<<<1, 1, 0, stream>>>(value);
  }
  OK(hipStreamSynchronize(stream));
  EXPECT(*value == 42);
}

CASE(small_copies_do_not_wait_for_their_stream) {
  for (size_t count : {1, 32, 1000, 12800, 16384}) {
    int *up = pinned<int>(count), *down = pinned<int>(count), *device = device_zeros<int>(2 * count);
    std::vector<int> pageable(count, 5);
    std::fill_n(up, count, 3);
    hipStream_t stream = new_stream(hipStreamNonBlocking);
    {
      Busy earlier(stream);
      OK(hipMemcpyAsync(device, up, count * sizeof(int), hipMemcpyHostToDevice, stream));
      OK(hipMemcpyAsync(device + count, pageable.data(), count * sizeof(int), hipMemcpyHostToDevice, stream));
      OK(hipMemcpyAsync(down, device + 1, count * sizeof(int), hipMemcpyDeviceToHost, stream));
      EXPECT(down[0] == 0);
    }
    OK(hipStreamSynchronize(stream));
    EXPECT(std::count(down, down + count, 3) == long(count - 1) && down[count - 1] == 5);
  }
}

static void change_managed_memory_between_kernels(hipStream_t stream) {
  int* value;
  OK(hipMallocManaged(&value, sizeof(int)));
  hipStream_t other = new_stream(hipStreamNonBlocking);
  hipEvent_t event = new_event();
  *value = 1;
  twice<<<1, 1, 0, stream>>>(value);
  Gate gate;
  gate.hold(stream);
  OK(hipLaunchHostFunc(stream, [](void* value) { *static_cast<int*>(value) += 5; }, value));
  twice<<<1, 1, 0, stream>>>(value);
  OK(hipEventRecord(event, stream));
  OK(hipStreamWaitEvent(other, event));
  twice<<<1, 1, 0, other>>>(value);
  gate.open();
  OK(hipStreamSynchronize(other));
  EXPECT(*value == 28);
  OK(hipFree(value));
}

CASE(a_kernel_sees_what_a_host_function_wrote_to_managed_memory) {
  change_managed_memory_between_kernels(new_stream(hipStreamNonBlocking));
}

CHILD(managed_memory_on_a_native_list) {
  hipStream_t stream = new_stream(hipStreamNonBlocking);
  hipzeNativeStream native;
  OK(hipzeStreamGetNative(&native, stream));
  change_managed_memory_between_kernels(stream);
}

CASE(it_does_so_too_on_a_stream_whose_list_the_program_has) { child("managed_memory_on_a_native_list"); }

__global__ void fill_shared(int* sums, int index) {
  extern __shared__ int cells[];
  cells[threadIdx.x] = index;
  __syncthreads();
  atomicAdd(sums + index, cells[blockDim.x - 1 - threadIdx.x]);
}

CASE(launches_behind_a_host_function_keep_their_own_arguments) {
  int* sums = device_zeros<int>(40);
  hipStream_t stream = new_stream();
  auto launch = [&](int index) { fill_shared<<<2, index + 1, (index + 1) * sizeof(int), stream>>>(sums, index); };
  // The runtime tells the driver only what has changed, so the last launch of a round is like the next round's first.
  for (int round = 0; round < 2; round++) {
    launch(39);
    Gate gate;
    gate.hold(stream);
    for (int index = 0; index < 40; index++) launch(index);
    gate.open();
    OK(hipStreamSynchronize(stream));
  }
  std::vector<int> found = download(sums, 40);
  for (int index = 0; index < 40; index++) EXPECT(found[index] == (index == 39 ? 8 : 4) * (index + 1) * index);
}

__device__ int initialised = 21;
__global__ void read_variable(int* value) { *value = initialised; }

CASE(a_held_stream_does_not_hold_up_the_runtimes_own_work) {
  int* value = device_zeros<int>(1);
  hipStream_t held = new_stream(hipStreamNonBlocking);
  Gate gate;
  gate.hold(held);
  read_variable<<<1, 1>>>(value);
  twice<<<1, 1>>>(value);
  EXPECT(download(value, 1)[0] == 42);
  gate.open();
  OK(hipStreamSynchronize(held));
}

CASE(a_value_may_be_written_after_its_wait_is_submitted) {
  int* managed;
  OK(hipMallocManaged(&managed, 2 * sizeof(int)));
  hipStream_t waiter = new_stream(hipStreamNonBlocking), writer = new_stream(hipStreamNonBlocking);
  for (int* cell : {pinned<int>(2), device_zeros<int>(2), managed}) {
    const int start[2] = {4, 0};
    OK(hipMemcpy(cell, start, sizeof start, hipMemcpyDefault));
    OK(hipStreamWaitValue32(waiter, cell, 8, hipStreamWaitValueEq));
    OK(hipMemcpyAsync(cell + 1, cell, sizeof(int), hipMemcpyDefault, waiter));
    twice<<<1, 1, 0, writer>>>(cell);
    OK(hipStreamSynchronize(waiter));
    EXPECT(download(cell, 2)[1] == 8);
  }
}

CASE(one_thread_waits_for_a_stream_while_another_fills) {
  char* bytes = device_zeros<char>(1000);
  hipStream_t stream = new_stream();
  std::thread waiter;
  {
    Busy earlier(stream);
    waiter = std::thread([&] { OK(hipStreamSynchronize(stream)); });
    for (int i = 0; i < 200; i++) {
      OK(hipMemsetAsync(bytes + i, i, 1, stream));
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }
  waiter.join();
  std::vector<char> found = download(bytes, 200);
  for (int i = 0; i < 200; i++) EXPECT(found[i] == char(i));
}

CHILD(many_fills) {
  char* bytes = device_zeros<char>(1);
  const long before = driver_counter("zeCommandListHostSynchronize");
  for (int i = 0; i < 1000; i++) {
    OK(hipMemsetAsync(bytes, 1, 1));
    OK(hipDeviceSynchronize());
  }
  EXPECT(driver_counter("zeCommandListHostSynchronize") >= before + 10);
}

// Intel's driver frees their patterns only in that call.
CASE(a_list_with_many_fills_is_synchronised_now_and_then) { child("many_fills", like("b580")); }

__global__ void ping_pong(int* from, int* to, int steps) {
  for (int step = 0; step < steps; step++) {
    to[threadIdx.x] = from[threadIdx.x] + 1;
    int* old = from;
    from = to, to = old;
    __syncthreads();
  }
}
__global__ void shuffled(int* out) { ((int*)__shfl((unsigned long long)out, 0))[threadIdx.x] += 10; }

CASE(a_kernel_reaches_memory_through_pointers_that_a_compiler_loses_track_of) {
  int *first = device_zeros<int>(32), *second = pinned<int>(32);
  ping_pong<<<1, 32>>>(first, second, 4);
  shuffled<<<1, 32>>>(first);
  EXPECT(download(first, 32)[31] == 14);
}

CHILD(memory_of_others) {
  alignas(4096) static int registered[1024] = {3};
  int* of_first = device_zeros<int>(1);
  OK(hipMemcpy(of_first, registered, sizeof(int), hipMemcpyHostToDevice));
  int* managed;
  OK(hipMallocManaged(&managed, sizeof(int)));
  *managed = 5;
  OK(hipHostRegister(registered, sizeof registered, hipHostRegisterPortable));
  twice<<<1, 1>>>(registered);
  OK(hipDeviceSynchronize());
  OK(hipSetDevice(1));
  OK(hipDeviceEnablePeerAccess(0, 0));
  twice<<<1, 1>>>(registered);
  twice<<<1, 1>>>(of_first);
  twice<<<1, 1>>>(managed);
  EXPECT(download(of_first, 1)[0] == 6 && registered[0] == 12 && *managed == 10);
  OK(hipFree(managed));
  OK(hipHostUnregister(registered));

  const hipMemAllocationProp on_first{hipMemAllocationTypePinned, hipMemHandleTypeNone, {hipMemLocationTypeDevice, 0}};
  const hipMemAccessDesc for_second{{hipMemLocationTypeDevice, 1}, hipMemAccessFlagsProtReadWrite};
  hipMemGenericAllocationHandle_t memory;
  size_t page;
  int* mapped;
  OK(hipMemGetAllocationGranularity(&page, &on_first, hipMemAllocationGranularityMinimum));
  OK(hipMemCreate(&memory, page, &on_first, 0));
  OK(hipMemAddressReserve((void**)&mapped, page, 0, nullptr, 0));
  OK(hipMemMap(mapped, page, 0, memory, 0));
  OK(hipMemSetAccess(mapped, page, &for_second, 1));
  OK(hipMemsetD32(mapped, 4, 1));
  twice<<<1, 1>>>(mapped);
  EXPECT(download(mapped, 1)[0] == 8);

  // The driver may unmap a range for a moment in this call, so it must not get one that changes nothing.
  const long calls = driver_counter("zeVirtualMemSetAccessAttribute");
  const hipMemAccessDesc for_first{{hipMemLocationTypeDevice, 0}, hipMemAccessFlagsProtReadWrite};
  OK(hipMemSetAccess(mapped, page, &for_first, 1));
  EXPECT(calls == 1 && driver_counter("zeVirtualMemSetAccessAttribute") == calls);
}

CASE(a_second_device_reaches_registered_memory_and_its_peers) {
  child("memory_of_others", like("max") + " HIPZE_CPU_DEVICES=2");
}

__global__ void count(int* total) { __atomic_fetch_add(total, 1, __ATOMIC_RELAXED); }

CASE(atomics_of_system_scope_work_on_device_memory) {
  int* total = device_zeros<int>(1);
  count<<<4, 64>>>(total);
  OK(hipGetLastError());
  EXPECT(download(total, 1)[0] == 256);
}

struct Tallies {
  int *reports, *counts[2];
};
__global__ void tally(Tallies where, int which) {
  where.reports[0] = __atomic_add_fetch((which ? where.counts[1] : where.counts[0]) + threadIdx.x, 1, __ATOMIC_RELAXED);
}
__global__ void tally_through(int** counts, int* report) { *report = __atomic_add_fetch(*counts, 1, __ATOMIC_RELAXED); }

CHILD(atomics_beside_pinned_memory) {
  int *device = device_zeros<int>(2), *host = pinned<int>(), **table = device_zeros<int*>(1);
  tally<<<1, 1>>>({host, {device, device}}, 1);
  OK(hipGetLastError());
  OK(hipMemcpy(table, &device, sizeof device, hipMemcpyHostToDevice));
  tally_through<<<1, 1>>>(table, device + 1);
  EXPECT(download(device, 2)[1] == 2 && *host == 1);
  tally<<<1, 1>>>({device, {device, host}}, 1);
  FAILS(hipGetLastError(), hipErrorNoBinaryForGpu);
  // This address comes from memory, so the launch is refused only if it has no device memory.
  tally_through<<<1, 1>>>(table, host);
  OK(hipDeviceSynchronize());
  EXPECT(*host == 3);
  tally_through<<<1, 1>>>(pinned<int*>(), host);
  FAILS(hipGetLastError(), hipErrorNoBinaryForGpu);
}

CASE(atomics_are_refused_for_the_arguments_that_may_lead_them_to_pinned_memory) {
  EXPECT(child("atomics_beside_pinned_memory", like("a770")).count("needs atomics on host memory") == 2);
}

__global__ void halve(double* value) { *value /= 2; }

CHILD(doubles) {
  double* value = pinned<double>();
  *value = 3;
  halve<<<1, 1>>>(value);
  OK(hipGetLastError());
  OK(hipDeviceSynchronize());
  EXPECT(*value == 1.5);
}

CASE(the_runtime_asks_for_fp64_emulation_unless_the_user_declines) {
  child("doubles", "-u NEO_FP64_EMULATION " + like("a770"));
  EXPECT(child("doubles", like("a770") + " NEO_FP64_EMULATION=0", 1).count("needs double precision") == 1);
}

CHILD(two_families) {
  int devices;
  OK(hipGetDeviceCount(&devices));
  EXPECT(devices == 2);
  for (int device = 0; device < 2; device++) {
    OK(hipSetDevice(device));
    EXPECT(attribute(hipDeviceAttributeHostNativeAtomicSupported, device) == device);
    int* value = pinned<int>();
    *value = device + 1;
    twice<<<1, 1>>>(value);
    OK(hipDeviceSynchronize());
    EXPECT(*value == 2 * device + 2);
  }
}

CASE(gpus_of_two_families_are_both_found) { child("two_families", like("a770,b580")); }

CHILD(pinned_memory_of_a_stranger) {
  int* value = pinned<int>();
  OK(hipSetDevice(1));
  twice<<<1, 1>>>(value);
  FAILS(hipGetLastError(), hipErrorInvalidDevicePointer);
  twice<<<1, 1>>>(pinned<int>());
  OK(hipGetLastError());
}

CHILD(managed_memory_of_a_stranger) {
  int *managed, *host = pinned<int>();
  OK(hipMallocManaged(&managed, sizeof(int)));
  *managed = 1, *host = 3;
  twice<<<1, 1>>>(managed);
  OK(hipDeviceSynchronize());
  OK(hipSetDevice(1));
  twice<<<1, 1>>>(managed);
  FAILS(hipGetLastError(), hipErrorInvalidDevicePointer);
  twice<<<1, 1>>>(host);
  OK(hipDeviceSynchronize());
  EXPECT(*managed == 2 && *host == 6);
}

CASE(memory_that_a_device_cannot_reach_is_refused_with_the_cause) {
  const Outcome pinned = child("pinned_memory_of_a_stranger", like("a770,b580"));
  EXPECT(pinned.count("on device 1 is given pinned memory of device 0, which has another driver") == 1);
  const Outcome managed = child("managed_memory_of_a_stranger", like("b580") + " HIPZE_CPU_DEVICES=2 HIPZE_DRIVER_WITHOUT=peers");
  EXPECT(managed.count("is given managed memory of device 0, which is not its peer") == 1);
}

CHILD(after_init_drivers) {
  Dl_info runtime;
  EXPECT(dladdr(dlsym(RTLD_DEFAULT, "hipzeDrainHostWork"), &runtime));
  const std::string path = runtime.dli_fname;
  void* driver = dlopen((path.substr(0, path.rfind('/')) + "/hipze/libze_hipze.so").c_str(), RTLD_NOW);
  EXPECT(driver);
  // The system's headers may be older than zeInitDrivers, which is the second function of this table.
  struct { unsigned stype; void* next; unsigned flags; } description = {0x20021, nullptr, ~0u};
  int (*table[8])(unsigned*, void**, void*) = {};
  unsigned drivers = 0;
  EXPECT(((int (*)(unsigned, void*))dlsym(driver, "zeGetGlobalProcAddrTable"))(0x1000a, table) == 0);
  EXPECT(table[1](&drivers, nullptr, &description) == 0 && drivers != 0);
  EXPECT(download(device_zeros<int>(1), 1)[0] == 0);
}

CASE(another_library_may_have_called_zeInitDrivers) { child("after_init_drivers", like("b580")); }

CHILD(in_order) {
  hipzeNativeStream native;
  OK(hipzeStreamGetNative(&native, new_stream()));
  EXPECT(native.inOrder);
}

CASE(lists_are_in_order_on_a_driver_that_has_the_flag_before_api_1_7) {
  child("in_order", like("a770") + " HIPZE_DRIVER_API=1.6");
}

CHILD(copy_beside_kernel) {
  const size_t size = 1 << 20;
  char* device = device_zeros<char>(size);
  volatile char* host = pinned<char>(size);
  OK(hipMemset(device, 7, size));
  OK(hipDeviceSynchronize());
  hipStream_t computing = new_stream(hipStreamNonBlocking), copying = new_stream(hipStreamNonBlocking);
  Busy busy(computing);
  OK(hipMemcpyAsync((void*)host, device, size, hipMemcpyDeviceToHost, copying));
  await([&] { return host[size - 1] == 7; });
}

CASE(a_copy_overlaps_a_kernel_where_the_driver_offloads_copies) {
  for (const char* version : {"1.6", "1.15"}) child("copy_beside_kernel", like("b580") + " HIPZE_DRIVER_API=" + version);
}

CHILD(mapped_twice) {
  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned, properties.location.type = hipMemLocationTypeDevice;
  size_t page;
  char* addresses;
  hipMemGenericAllocationHandle_t memory;
  OK(hipMemGetAllocationGranularity(&page, &properties, hipMemAllocationGranularityMinimum));
  OK(hipMemCreate(&memory, page, &properties, 0));
  OK(hipMemAddressReserve((void**)&addresses, 2 * page, 0, nullptr, 0));
  OK(hipMemMap(addresses, page, 0, memory, 0));
  FAILS(hipMemMap(addresses + page, page, 0, memory, 0), hipErrorNotSupported);
  OK(hipMemUnmap(addresses, page));
  OK(hipMemMap(addresses + page, page, 0, memory, 0));
}

CASE(a_second_mapping_that_the_driver_refuses_is_explained) {
  EXPECT(child("mapped_twice", like("b580")).count("at two addresses") == 1);
}

CHILD(huge_reservation) {
  const size_t huge = 8ul << 30;
  void* addresses;
  OK(hipMemAddressReserve(&addresses, huge + (2 << 20), 0, nullptr, 0));
  void* next;
  OK(hipMemAddressReserve(&next, huge, 0, nullptr, 0));
  EXPECT(size_t(addresses) % huge == 0 && size_t(next) % huge == 0);
}

CASE(a_reservation_can_take_a_mapping_that_is_one_huge_page) { child("huge_reservation", like("max")); }

CASE(advice_does_not_keep_results_from_the_host) {
  int* value;
  OK(hipMallocManaged(&value, sizeof(int)));
  *value = 4;
  OK(hipMemAdvise(value, sizeof(int), hipMemAdviseSetReadMostly, 0));
  OK(hipMemAdvise(value, sizeof(int), hipMemAdviseSetPreferredLocation, 0));
  twice<<<1, 1>>>(value);
  OK(hipDeviceSynchronize());
  EXPECT(*value == 8);
  OK(hipFree(value));
}

CHILD(no_cooperative_grids) {
  int blocks;
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, twice, 64, 0));
  EXPECT(blocks > 1 && !attribute(hipDeviceAttributeCooperativeLaunch));
}

CASE(a_limit_of_one_cooperative_block_is_not_taken_for_the_occupancy) { child("no_cooperative_grids", like("a770")); }

CHILD(three_processors) { EXPECT(attribute(hipDeviceAttributeMultiprocessorCount) == 3); }

CASE(cores_that_are_turned_off_are_not_counted) { child("three_processors", like("b580") + " HIPZE_CPU_THREADS=3"); }

CHILD(neighbours_of_a_shared_block) {
  hipIpcMemHandle_t handle;
  OK(hipIpcGetMemHandle(&handle, device_zeros<int>(1)));
  // More than the runtime keeps for later, so that the driver gets some back.
  std::vector<void*> blocks(1100);
  for (void*& block : blocks) OK(hipMalloc(&block, 4));
  const long before = driver_counter("zeMemFree");
  for (void* block : blocks) OK(hipFree(block));
  EXPECT(driver_counter("zeMemFree") > before && driver_counter("violations") == 0);
}

CASE(freeing_a_block_leaves_the_handles_of_its_neighbours_open) { child("neighbours_of_a_shared_block", like("b580")); }

__global__ void return_early(int* result, unsigned threads) {
  extern __shared__ int cells[];
  if (threadIdx.x >= threads) return;
  cells[threadIdx.x] = 7;
  __syncthreads();
  *result = cells[0];
}

CHILD(all_shared_memory) {
  const int all = attribute(hipDeviceAttributeMaxSharedMemoryPerBlock);
  int* result = device_zeros<int>(1);
  return_early<<<1, 64, all>>>(result, 20);
  FAILS(hipGetLastError(), hipErrorInvalidValue);
  return_early<<<1, 64, all - 8>>>(result, 20);
  EXPECT(download(result, 1)[0] == 7);
}

CASE(the_shared_memory_that_early_returns_take_is_named) {
  EXPECT(child("all_shared_memory", like("a770")).count("may return before a barrier needs 8 bytes more") == 1);
}

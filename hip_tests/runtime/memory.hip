// Allocation of every kind, and what the runtime tells about addresses.
#include <sys/mman.h>

#include "cases.h"

constexpr size_t MiB = 1 << 20;
const hipMemLocation device_0{hipMemLocationTypeDevice, 0};

__global__ void increment(int* cell) { *cell += 1; }

static hipPointerAttribute_t attributes(const void* pointer) {
  hipPointerAttribute_t found;
  OK(hipPointerGetAttributes(&found, pointer));
  return found;
}

CASE(each_kind_of_memory_is_known_by_any_address_in_it) {
  char *device, *fine, *managed, *hosts[4];
  OK(hipMalloc(&device, 1000));
  OK(hipExtMallocWithFlags((void**)&fine, 1000, hipDeviceMallocFinegrained));
  OK(hipMallocManaged(&managed, 1000));
  OK(hipHostMalloc(&hosts[0], 1000, hipHostMallocMapped));
  OK(hipHostAlloc(&hosts[1], 1000, hipHostMallocPortable));
  OK(hipMallocHost((void**)&hosts[2], 1000));
  OK(hipMemAllocHost((void**)&hosts[3], 1000));
  EXPECT(attributes(device + 999).type == hipMemoryTypeDevice && !attributes(device).hostPointer);
  EXPECT(attributes(device + 1000).type == hipMemoryTypeUnregistered && uintptr_t(device) % 256 == 0);
  EXPECT(attributes(fine).allocationFlags == hipDeviceMallocFinegrained);
  EXPECT(attributes(managed + 1).isManaged && attributes(managed + 1).hostPointer == managed + 1);
  for (char* host : hosts) EXPECT(attributes(host).type == hipMemoryTypeHost);

  void *base, *start;
  size_t size, range = 0, whole;
  unsigned flags, type;
  OK(hipMemGetAddressRange(&base, &size, device + 500));
  OK(hipMemPtrGetInfo(device, &whole));
  hipPointer_attribute names[] = {HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, HIP_POINTER_ATTRIBUTE_RANGE_SIZE};
  void* results[] = {&start, &range};
  OK(hipDrvPointerGetAttributes(2, names, results, device + 7));
  OK(hipPointerGetAttribute(&type, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, managed));
  OK(hipHostGetFlags(&flags, hosts[0] + 1));
  EXPECT(base == device && start == device && size == 1000 && range == 1000 && whole == 1000);
  EXPECT(type == hipMemoryTypeHost && flags == hipHostMallocMapped);

  FAILS(hipFree(device + 1), hipErrorInvalidValue);
  FAILS(hipHostFree(device), hipErrorInvalidValue);
  FAILS(hipHostGetFlags(&flags, device), hipErrorInvalidValue);
  FAILS(hipHostGetDevicePointer(&base, &flags, 0), hipErrorInvalidValue);
  FAILS(hipMemGetAddressRange(&base, &size, &flags), hipErrorNotFound);
  for (char* memory : {device, fine, managed}) OK(hipFree(memory));
  OK(hipHostFree(hosts[0]));
  OK(hipFreeHost(hosts[1]));
  EXPECT(attributes(device).type == hipMemoryTypeUnregistered &&
         attributes(hosts[1]).type == hipMemoryTypeUnregistered);
}

__device__ int first_variable[3], second_variable[100];
__constant__ char constant_variable[5];

CASE(an_attribute_takes_no_more_room_than_on_amd) {
  char* managed;
  OK(hipMallocManaged(&managed, 5));
  const auto bytes_of = [&](hipPointer_attribute name) {
    uint64_t room = ~0ull;
    OK(hipPointerGetAttribute(&room, name, managed));
    return room;
  };
  EXPECT(bytes_of(HIP_POINTER_ATTRIBUTE_RANGE_SIZE) == 0xffffffff00000005);
  EXPECT(bytes_of(HIP_POINTER_ATTRIBUTE_IS_MANAGED) == 0xffffffffffffff01);
  EXPECT(bytes_of(HIP_POINTER_ATTRIBUTE_MAPPED) == 0xffffffffffffff01);
  EXPECT(bytes_of(HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS) == 0xffffffffffffff00);
  OK(hipFree(managed));
}

CASE(the_range_of_a_variable_is_that_variable) {
  const auto check = [](auto& variable) {
    char *address, *base, *start;
    size_t size, range = 0, whole;
    OK(hipGetSymbolAddress((void**)&address, variable));
    OK(hipMemGetAddressRange((void**)&base, &size, address + sizeof variable - 1));
    OK(hipPointerGetAttribute(&start, HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, address + 1));
    OK(hipPointerGetAttribute(&range, HIP_POINTER_ATTRIBUTE_RANGE_SIZE, address + 1));
    OK(hipMemPtrGetInfo(address, &whole));
    EXPECT(base == address && start == address && size == sizeof variable && range == size && whole == size);
  };
  check(first_variable), check(second_variable), check(constant_variable);
}

static bool is_cpu() { return attribute(hipDeviceAttributeIsLargeBar); }

static size_t total_bytes() {
  size_t total;
  OK(hipDeviceTotalMem(&total, 0));
  return total;
}

// Other processes only make less memory free, so these bounds hold beside them.
CHILD(free_memory_of_the_cpu) {
  const size_t part = 256 * MiB;
  std::vector<char> held(part, 1);
  size_t free, total;
  void *device, *host, *managed;
  OK(hipMalloc(&device, part));
  OK(hipHostMalloc(&host, part));
  OK(hipMallocManaged(&managed, part));
  for (int ordinal : {0, 1}) {
    OK(hipSetDevice(ordinal));
    OK(hipMemGetInfo(&free, &total));
    EXPECT(free > 0 && free <= total - 4 * part && *(volatile char*)held.data());
  }
}

CASE(the_cpus_free_memory_leaves_out_all_that_is_taken) {
  SKIP_UNLESS(is_cpu() && total_bytes() > 4096 * MiB, "it needs the CPU, with 4 GiB");
  // An older driver cannot tell its free memory.
  child("free_memory_of_the_cpu", "-u HIPZE_DRIVER_API -u ZEL_ENABLE_CERTIFICATION_CHECKER " + with_devices(2));
}

// The pages are never touched.
CASE(each_kind_of_memory_ends_where_the_machines_does) {
  SKIP_UNLESS(is_cpu(), "a GPU's driver touches the pages that it pins");
  const size_t total = total_bytes(), part = std::min(total / 8, 2048 * MiB);
  std::vector<void*> blocks;
  for (void* block; blocks.size() * part <= total && hipHostMalloc(&block, part) == hipSuccess;) blocks.push_back(block);
  EXPECT(!blocks.empty() && blocks.size() * part <= total);
  void* block;
  FAILS(hipHostMalloc(&block, 3 * part), hipErrorOutOfMemory);
  FAILS(hipMallocManaged(&block, 3 * part), hipErrorOutOfMemory);
  FAILS(hipMalloc(&block, 3 * part), hipErrorOutOfMemory);
  for (void* each : blocks) OK(hipHostFree(each));
  OK(hipMalloc(&block, part));
  OK(hipFree(block));
}

__global__ void fetch(int* to, const int* from) { *to = *from; }

CASE(pages_that_cannot_be_written_can_be_registered) {
  int* pages = (int*)mmap(nullptr, 3 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pages[1500] = 5, pages[1501] = 6;
  EXPECT(mprotect(pages, 3 * 4096, PROT_READ) == 0);
  OK(hipHostRegister(pages + 1, 2500 * 4, hipHostRegisterReadOnly));
  int* device = device_zeros<int>(2);
  fetch<<<1, 1>>>(device, pages + 1500);
  OK(hipMemcpy(device + 1, pages + 1501, 4, hipMemcpyHostToDevice));
  EXPECT((download(device, 2) == std::vector<int>{5, 6}));
  OK(hipHostUnregister(pages + 1));
}

CASE(sizes_at_the_edges_get_the_right_answers) {
  void* memory = &memory;
  size_t free, total, during, pitch;
  OK(hipMalloc(&memory, 0));
  EXPECT(!memory);
  OK(hipFree(nullptr));
  OK(hipMemGetInfo(&free, &total));
  for (size_t size : {total + 1, SIZE_MAX}) FAILS(hipMalloc(&memory, size), hipErrorOutOfMemory);
  FAILS(hipHostMalloc(&memory, SIZE_MAX), hipErrorOutOfMemory);
  FAILS(hipMallocPitch(&memory, &pitch, 1ull << 40, 1ull << 40), hipErrorOutOfMemory);
  FAILS(hipMalloc(nullptr, 1), hipErrorInvalidValue);
  FAILS(hipHostMalloc(&memory, 1, hipHostMallocCoherent | hipHostMallocNonCoherent), hipErrorInvalidValue);
  OK(hipMalloc(&memory, 64 * MiB));
  OK(hipMemGetInfo(&during, &total));
  EXPECT(during <= total - 64 * MiB);
  OK(hipFree(memory));

  hipPitchedPtr volume;
  OK(hipMallocPitch(&memory, &pitch, 300, 5));
  OK(hipMemset(memory, 0, pitch * 5));
  EXPECT(pitch == 512);
  OK(hipMemAllocPitch(&memory, &pitch, 4, 5, 4));
  OK(hipMalloc3D(&volume, {10, 3, 2}));
  OK(hipMemset(volume.ptr, 0, volume.pitch * 6));
  EXPECT(pitch == 256 && volume.pitch == 256 && volume.xsize == 10 && volume.ysize == 3);
}

CASE(an_allocation_may_pass_4_gib) {
  size_t free, total, size = 4100 * MiB;
  OK(hipMemGetInfo(&free, &total));
  SKIP_UNLESS(free > 2 * size, "the device has too little memory");
  char* memory;
  OK(hipMalloc(&memory, size));
  int* last = (int*)(memory + size) - 1;
  OK(hipMemsetD32(last, 6, 1));
  increment<<<1, 1>>>(last);
  EXPECT(download(last, 1)[0] == 7);
  OK(hipFree(memory));
}

CASE(registered_ranges_may_share_a_page) {
  int* pages = (int*)std::aligned_alloc(4096, 4 * 4096);
  std::memset(pages, 0, 4 * 4096);
  int *first = pages + 10, *second = pages + 1500, *third = pages + 1510;
  OK(hipHostRegister(first, 1490 * 4, 0));
  OK(hipHostRegister(second, 10 * 4, 0));
  OK(hipHostRegister(third, 2000 * 4, 0));
  FAILS(hipHostRegister(second + 9, 8, 0), hipErrorHostMemoryAlreadyRegistered);
  OK(hipHostUnregister(first));
  OK(hipHostUnregister(third));
  FAILS(hipHostUnregister(third), hipErrorHostMemoryNotRegistered);
  increment<<<1, 1>>>(second);
  OK(hipHostUnregister(second));
  EXPECT(*second == 1);
  OK(hipHostRegister(pages, 4 * 4096, 0));
  OK(hipHostUnregister(pages));
  FAILS(hipHostRegister((void*)4096, 4096, 0), hipErrorInvalidValue);
}

CASE(plain_host_memory_takes_advice_where_kernels_can_use_it) {
  std::vector<int> plain(4096);
  const hipError_t expected = attribute(hipDeviceAttributePageableMemoryAccess) ? hipSuccess : hipErrorInvalidValue;
  EXPECT(hipMemAdvise(plain.data(), 4096, hipMemAdviseSetReadMostly, 0) == expected);
  EXPECT(hipStreamAttachMemAsync(new_stream(), plain.data(), 4096, hipMemAttachSingle) == expected);
  FAILS(hipMemAdvise((void*)4096, 4096, hipMemAdviseSetReadMostly, 0), hipErrorInvalidValue);
}

CASE(advice_is_kept_by_range) {
  char* memory;
  OK(hipMallocManaged(&memory, 4 * 4096));
  auto ask = [&](hipMemRangeAttribute attribute, size_t pages) {
    int value;
    OK(hipMemRangeGetAttribute(&value, 4, attribute, memory, pages * 4096));
    return value;
  };
  OK(hipMemAdvise(memory, 2 * 4096, hipMemAdviseSetReadMostly, 0));
  OK(hipMemAdvise(memory, 4 * 4096, hipMemAdviseSetPreferredLocation, hipCpuDeviceId));
  OK(hipMemAdvise(memory, 4096, hipMemAdviseSetAccessedBy, 0));
  OK(hipMemPrefetchAsync(memory, 4096, 0));
  OK(hipStreamAttachMemAsync(new_stream(), memory));
  EXPECT(ask(hipMemRangeAttributeReadMostly, 2) == 1 && ask(hipMemRangeAttributeReadMostly, 4) == 0);
  EXPECT(ask(hipMemRangeAttributePreferredLocation, 4) == hipCpuDeviceId);
  EXPECT(ask(hipMemRangeAttributeLastPrefetchLocation, 1) == 0);
  EXPECT(ask(hipMemRangeAttributeLastPrefetchLocation, 4) == hipInvalidDeviceId);
  int devices[2];
  void* results[] = {devices};
  size_t sizes[] = {8};
  hipMemRangeAttribute names[] = {hipMemRangeAttributeAccessedBy};
  OK(hipMemRangeGetAttributes(results, sizes, names, 1, memory, 100));
  EXPECT(devices[0] == 0 && devices[1] == hipInvalidDeviceId);
  FAILS(hipMemAdvise(memory, 5 * 4096, hipMemAdviseSetReadMostly, 0), hipErrorInvalidValue);
  FAILS(hipMemPrefetchAsync(memory, 4096, 99), hipErrorInvalidDevice);
  FAILS(hipStreamAttachMemAsync(nullptr, memory), hipErrorInvalidValue);
  OK(hipFree(memory));
}

static uint64_t pool_bytes(hipMemPool_t pool, hipMemPoolAttr attribute) {
  uint64_t bytes;
  OK(hipMemPoolGetAttribute(pool, attribute, &bytes));
  return bytes;
}

CASE(a_pool_reuses_a_block_only_in_order) {
  hipStream_t first = new_stream(), second = new_stream();
  hipMemPool_t pool, current;
  OK(hipDeviceGetDefaultMemPool(&pool, 0));
  OK(hipDeviceGetMemPool(&current, 0));
  EXPECT(pool == current);
  void *block, *again, *elsewhere;
  Gate gate;
  gate.hold(first);
  OK(hipMallocAsync(&block, MiB, first));
  OK(hipFreeAsync(block, first));
  OK(hipMallocAsync(&elsewhere, MiB, second));
  OK(hipMallocAsync(&again, MiB, first));
  EXPECT(elsewhere != block && again == block && pool_bytes(pool, hipMemPoolAttrUsedMemCurrent) == 2 * MiB);
  OK(hipFreeAsync(again, first));
  FAILS(hipFreeAsync(again, first), hipErrorInvalidValue);
  OK(hipMemPoolTrimTo(pool, 0));
  EXPECT(pool_bytes(pool, hipMemPoolAttrReservedMemCurrent) == 2 * MiB);
  gate.open();
  OK(hipFree(elsewhere));
  OK(hipDeviceSynchronize());
  EXPECT(pool_bytes(pool, hipMemPoolAttrReservedMemCurrent) == 0 &&
         pool_bytes(pool, hipMemPoolAttrUsedMemHigh) == 2 * MiB);
  FAILS(hipMemPoolDestroy(pool), hipErrorInvalidValue);
}

CASE(a_block_follows_an_event_to_another_stream) {
  hipStream_t first = new_stream(), second = new_stream();
  hipEvent_t before = new_event(), after = new_event();
  hipMemLocation place{hipMemLocationTypeDevice, 0};
  const hipMemPoolProps properties{hipMemAllocationTypePinned, hipMemHandleTypeNone, place};
  hipMemPool_t pool, current;
  OK(hipMemPoolCreate(&pool, &properties));
  OK(hipMemSetMemPool(&place, hipMemAllocationTypePinned, pool));
  OK(hipMemGetMemPool(&current, &place, hipMemAllocationTypePinned));
  void* block;
  auto is_reused = [&] {
    void* next;
    OK(hipMallocAsync(&next, MiB, second));
    return next == block;
  };
  Gate gate;
  gate.hold(first);
  OK(hipMallocAsync(&block, MiB, first));
  OK(hipEventRecord(before, first));
  OK(hipFreeAsync(block, first));
  OK(hipEventRecord(after, first));
  OK(hipStreamWaitEvent(second, before));
  EXPECT(current == pool && !is_reused());
  OK(hipStreamWaitEvent(second, after));
  for (int is_allowed : {0, 1}) {
    OK(hipMemPoolSetAttribute(pool, hipMemPoolReuseFollowEventDependencies, &is_allowed));
    EXPECT(is_reused() == is_allowed);
  }
  gate.open();
  OK(hipDeviceSynchronize());
  OK(hipMemPoolDestroy(pool));
}

CASE(a_pool_keeps_its_threshold_and_its_limit) {
  hipMemPoolProps properties{hipMemAllocationTypePinned, hipMemHandleTypeNone, device_0, nullptr, 3 * MiB};
  hipMemPool_t pool, found;
  uint64_t threshold = 2 * MiB;
  int *blocks[3], *extra;
  OK(hipMemPoolCreate(&pool, &properties));
  OK(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold));
  for (int*& block : blocks) OK(hipMallocFromPoolAsync(&block, MiB, pool, nullptr));
  FAILS(hipMallocFromPoolAsync(&extra, MiB, pool, nullptr), hipErrorOutOfMemory);
  for (int* block : blocks) OK(hipFreeAsync(block, nullptr));
  OK(hipStreamSynchronize(nullptr));
  EXPECT(pool_bytes(pool, hipMemPoolAttrReservedMemCurrent) == 2 * MiB);

  hipMemAccessDesc access{device_0, hipMemAccessFlagsProtReadWrite};
  hipMemAccessFlags flags;
  OK(hipMemPoolSetAccess(pool, &access, 1));
  OK(hipMemPoolGetAccess(&flags, pool, &access.location));
  OK(hipDeviceSetMemPool(0, pool));
  OK(hipMallocAsync(&extra, 4, nullptr));
  OK(hipPointerGetAttribute(&found, HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, extra));
  EXPECT(found == pool && flags == access.flags);
  // What it has lent outlives it.
  OK(hipMemPoolDestroy(pool));
  OK(hipMemsetAsync(extra, 0, 4));
  increment<<<1, 1>>>(extra);
  EXPECT(download(extra, 1)[0] == 1);
  OK(hipFreeAsync(extra, nullptr));
  OK(hipFreeAsync(device_zeros<int>(1), nullptr));
  OK(hipDeviceGetMemPool(&found, 0));
  EXPECT(found != pool);
  FAILS(hipMemPoolTrimTo(pool, 0), hipErrorInvalidValue);
}

CASE(physical_memory_keeps_its_contents_across_mappings) {
  hipMemAllocationProp properties{hipMemAllocationTypePinned, hipMemHandleTypeNone, device_0}, reported;
  hipMemAccessDesc access{device_0, hipMemAccessFlagsProtReadWrite};
  hipMemGenericAllocationHandle_t parts[2], retained;
  size_t page;
  char* range;
  unsigned long long flags;
  OK(hipMemGetAllocationGranularity(&page, &properties, hipMemAllocationGranularityMinimum));
  OK(hipMemAddressReserve((void**)&range, 3 * page, 4 * page, nullptr, 0));
  EXPECT(uintptr_t(range) % (4 * page) == 0);
  for (int part = 0; part < 2; part++) {
    OK(hipMemCreate(&parts[part], page, &properties, 0));
    OK(hipMemMap(range + part * page, page, 0, parts[part], 0));
  }
  FAILS(hipMemMap(range, page, 0, parts[1], 0), hipErrorInvalidValue);
  FAILS(hipMemset(range, 0, 4), hipErrorInvalidValue);
  OK(hipMemSetAccess(range, 2 * page, &access, 1));
  OK(hipMemGetAccess(&flags, &access.location, range + page));
  OK(hipMemsetD32(range, 5, 2 * page / 4));
  increment<<<1, 1>>>((int*)(range + page));
  EXPECT((download((int*)(range + page) - 1, 2) == std::vector<int>{5, 6}) && flags == access.flags);
  FAILS(hipMemset(range, 0, 2 * page + 1), hipErrorInvalidValue);

  void* base;
  size_t size;
  OK(hipMemGetAddressRange(&base, &size, range + page + 8));
  EXPECT(base == range + page && size == page);

  for (auto part : parts) OK(hipMemRelease(part));
  FAILS(hipMemRelease(parts[0]), hipErrorInvalidValue);
  OK(hipMemRetainAllocationHandle(&retained, range + page + 8));
  OK(hipMemGetAllocationPropertiesFromHandle(&reported, retained));
  FAILS(hipMemAddressFree(range, 3 * page), hipErrorInvalidValue);
  OK(hipMemUnmap(range, 2 * page));
  OK(hipMemMap(range + 2 * page, page, 0, retained, 0));
  OK(hipMemSetAccess(range + 2 * page, page, &access, 1));
  EXPECT(download((int*)(range + 2 * page), 1)[0] == 6 && reported.type == properties.type);
  OK(hipMemUnmap(range + 2 * page, page));
  OK(hipMemRelease(retained));
  OK(hipMemAddressFree(range, 3 * page));
  FAILS(hipMemCreate(&retained, page + 1, &properties, 0), hipErrorInvalidValue);
}

CASE(non_coherent_memory_is_coarse_grained) {
  for (unsigned flags : {unsigned(hipHostMallocCoherent), unsigned(hipHostMallocNonCoherent)}) {
    void* memory;
    hipMemRangeCoherencyMode mode;
    OK(hipHostMalloc(&memory, 64, flags));
    OK(hipMemRangeGetAttribute(&mode, sizeof mode, hipMemRangeAttributeCoherencyMode, memory, 64));
    EXPECT((mode == hipMemRangeCoherencyModeCoarseGrain) == (flags == hipHostMallocNonCoherent));
    OK(hipHostFree(memory));
  }
}

// Memory, pools and events that two processes use.
#include <fcntl.h>
#include <sys/mman.h>

#include "cases.h"

__global__ void increment(int* cell) { *cell += 1; }

// What a parent and its child tell each other. It lies in a file that the child inherits.
struct Board {
  hipIpcMemHandle_t memory;
  hipIpcEventHandle_t event;
  hipMemPoolPtrExportData block;
  int descriptor;
  size_t size;
  std::atomic<int> stage;

  static Board& of(int file) { return *(Board*)mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0); }
  static Board& inherited() { return of(std::atoi(std::getenv("BOARD"))); }
  void await_stage(int wanted) { await([&] { return stage >= wanted; }); }
};

struct Parent {
  int file = memfd_create("board", 0);
  Board& board = Board::of(file);
  Parent() { EXPECT(ftruncate(file, sizeof(Board)) == 0); }
  void run(const char* name) { child(name, "BOARD=" + std::to_string(file)); }
  void let_child_inherit_descriptor() { EXPECT(fcntl(board.descriptor, F_SETFD, 0) == 0); }
};

CHILD(open_memory) {
  int* cells;
  OK(hipIpcOpenMemHandle((void**)&cells, Board::inherited().memory, hipIpcMemLazyEnablePeerAccess));
  hipDeviceptr_t base;
  size_t size;
  OK(hipMemGetAddressRange(&base, &size, cells + 3));
  EXPECT(base == cells && size == sizeof(int) << 20);
  increment<<<1, 1>>>(cells + 3);
  OK(hipIpcCloseMemHandle(cells));
  FAILS(hipIpcCloseMemHandle(cells), hipErrorInvalidValue);
}

CASE(another_process_can_open_device_memory) {
  Parent parent;
  int* cells = device_zeros<int>(1 << 20);
  FAILS(hipIpcGetMemHandle(&parent.board.memory, pinned<int>()), hipErrorInvalidValue);
  OK(hipIpcGetMemHandle(&parent.board.memory, cells));
  parent.run("open_memory");
  EXPECT(download(cells + 3, 1)[0] == 1);
}

CHILD(open_small_memory) {
  char* bytes;
  hipDeviceptr_t base;
  size_t size;
  OK(hipIpcOpenMemHandle((void**)&bytes, Board::inherited().memory, hipIpcMemLazyEnablePeerAccess));
  OK(hipMemGetAddressRange(&base, &size, bytes));
  EXPECT(base == bytes && size == size_t(Board::inherited().stage));
  OK(hipIpcCloseMemHandle(bytes));
}

CASE(a_small_allocation_keeps_its_size_in_another_process) {
  Parent parent;
  for (int size : {4096, 8192}) {
    char* bytes = device_zeros<char>(parent.board.stage = size);
    OK(hipIpcGetMemHandle(&parent.board.memory, bytes));
    parent.run("open_small_memory");
    OK(hipFree(bytes));
  }
}

CHILD(follow_and_record) {
  Board& board = Board::inherited();
  hipEvent_t event;
  hipStream_t stream = new_stream();
  OK(hipIpcOpenEventHandle(&event, board.event));
  FAILS(hipEventQuery(event), hipErrorNotReady);
  OK(hipStreamWaitEvent(stream, event));
  FAILS(hipStreamQuery(stream), hipErrorNotReady);
  board.stage = 1;
  OK(hipStreamSynchronize(stream));
  EXPECT(board.stage == 2);

  Gate gate;
  gate.hold(stream);
  OK(hipEventRecord(event, stream));
  board.stage = 3;
  board.await_stage(4);
  board.stage = 5;
  gate.open();
  OK(hipEventDestroy(event));
  OK(hipStreamSynchronize(stream));
}

CASE(an_event_orders_two_processes_in_both_directions) {
  Parent parent;
  Board& board = parent.board;
  hipEvent_t event = new_event(hipEventInterprocess | hipEventDisableTiming), opened;
  hipStream_t stream = new_stream();
  FAILS(hipIpcGetEventHandle(&board.event, new_event()), hipErrorInvalidConfiguration);
  OK(hipIpcGetEventHandle(&board.event, event));
  FAILS(hipIpcOpenEventHandle(&opened, board.event), hipErrorInvalidContext);
  OK(hipEventQuery(event));
  // More records than the event has slots.
  for (int i = 0; i < 5000; i++) OK(hipEventRecord(event, stream));
  Gate gate;
  gate.hold(stream);
  OK(hipEventRecord(event, stream));
  std::thread other([&] { parent.run("follow_and_record"); });
  board.await_stage(1);
  board.stage = 2;
  gate.open();
  board.await_stage(3);
  FAILS(hipEventQuery(event), hipErrorNotReady);
  board.stage = 4;
  OK(hipEventSynchronize(event));
  EXPECT(board.stage == 5);
  other.join();
}

CHILD(record_and_die) {
  hipEvent_t event;
  Gate gate;
  OK(hipIpcOpenEventHandle(&event, Board::inherited().event));
  gate.hold(nullptr);
  OK(hipEventRecord(event));
  std::_Exit(0);
}

CASE(a_wait_for_a_process_that_has_ended_fails) {
  Parent parent;
  hipEvent_t event = new_event(hipEventInterprocess | hipEventDisableTiming);
  OK(hipIpcGetEventHandle(&parent.board.event, event));
  parent.run("record_and_die");
  FAILS(hipEventSynchronize(event), hipErrorIllegalState);
  OK(hipEventRecord(event));
  OK(hipEventSynchronize(event));
}

static const hipMemLocation first_device{hipMemLocationTypeDevice, 0};
static const auto by_descriptor = hipMemHandleTypePosixFileDescriptor;

CHILD(import_pool) {
  Board& board = Board::inherited();
  hipMemPool_t pool;
  int* cell;
  FAILS(hipMemPoolImportFromShareableHandle(&pool, (void*)STDERR_FILENO, by_descriptor, 0), hipErrorInvalidValue);
  OK(hipMemPoolImportFromShareableHandle(&pool, (void*)intptr_t(board.descriptor), by_descriptor, 0));
  FAILS(hipMallocFromPoolAsync(&cell, 4, pool, nullptr), hipErrorInvalidValue);
  OK(hipMemPoolImportPointer((void**)&cell, pool, &board.block));
  increment<<<1, 1>>>(cell);
  OK(hipFreeAsync(cell, nullptr));
  OK(hipMemPoolDestroy(pool));
}

CASE(another_process_can_use_the_blocks_of_a_shared_pool) {
  Parent parent;
  const hipMemPoolProps properties{hipMemAllocationTypePinned, by_descriptor, first_device};
  hipMemPool_t pool;
  int* cell;
  OK(hipMallocAsync(&cell, 4, nullptr));
  FAILS(hipMemPoolExportPointer(&parent.board.block, cell), hipErrorInvalidValue);
  OK(hipMemPoolCreate(&pool, &properties));
  OK(hipMallocFromPoolAsync(&cell, 4, pool, nullptr));
  OK(hipMemsetD32Async(cell, 41, 1, nullptr));
  OK(hipStreamSynchronize(nullptr));
  OK(hipMemPoolExportToShareableHandle(&parent.board.descriptor, pool, by_descriptor, 0));
  OK(hipMemPoolExportPointer(&parent.board.block, cell));
  parent.let_child_inherit_descriptor();
  parent.run("import_pool");
  EXPECT(download(cell, 1)[0] == 42);
}

static int* map(hipMemGenericAllocationHandle_t memory, size_t size) {
  const hipMemAccessDesc access{first_device, hipMemAccessFlagsProtReadWrite};
  void* address;
  OK(hipMemAddressReserve(&address, size, 0, nullptr, 0));
  OK(hipMemMap(address, size, 0, memory, 0));
  OK(hipMemSetAccess(address, size, &access, 1));
  return (int*)address;
}

CHILD(import_physical) {
  Board& board = Board::inherited();
  hipMemGenericAllocationHandle_t memory;
  FAILS(hipMemImportFromShareableHandle(&memory, (void*)STDERR_FILENO, by_descriptor), hipErrorInvalidValue);
  for (void* handle : {(void*)intptr_t(board.descriptor), (void*)&board.descriptor}) {
    OK(hipMemImportFromShareableHandle(&memory, handle, by_descriptor));
    increment<<<1, 1>>>(map(memory, board.size));
    OK(hipMemRelease(memory));
  }
}

CASE(another_process_can_map_physical_memory) {
  Parent parent;
  const hipMemAllocationProp properties{hipMemAllocationTypePinned, by_descriptor, first_device};
  hipMemGenericAllocationHandle_t memory;
  OK(hipMemGetAllocationGranularity(&parent.board.size, &properties, hipMemAllocationGranularityMinimum));
  OK(hipMemCreate(&memory, parent.board.size, &properties, 0));
  void* function;
  if (hipzeGetNativeFunction(&function, 0, "zePhysicalMemGetProperties") != hipSuccess) {
    FAILS(hipMemExportToShareableHandle(&parent.board.descriptor, memory, by_descriptor, 0), hipErrorNotSupported);
    SKIP_UNLESS(false, "the driver or its loader is older than Level Zero 1.15");
  }
  int* cell = map(memory, parent.board.size);
  OK(hipMemsetD32(cell, 40, 1));
  OK(hipDeviceSynchronize());
  OK(hipMemExportToShareableHandle(&parent.board.descriptor, memory, by_descriptor, 0));
  parent.let_child_inherit_descriptor();
  parent.run("import_physical");
  EXPECT(download(cell, 1)[0] == 42);
}

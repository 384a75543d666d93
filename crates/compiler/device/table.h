// The device's side of the kernel convention. crates/code-object/src/convention.rs defines and explains all of it.
#pragma once

struct RecordStatus {
  u64 consumed, lost, fault, readers, heap_shortage;
};

struct RecordCounters {
  u64 claimed, cursor, messages;
};

struct Table {
  volatile GLOBAL RecordStatus* record_status;
  volatile GLOBAL u64* record_ring;
  u64 record_capacity;
  GLOBAL RecordCounters* record_counters;
  GLOBAL u32* heap;
  u64 heap_bytes;
  u64 clock_khz;
  u64 processors;
};

struct GridState {
  u64 arrivals;
  volatile GLOBAL u64* multi_arrivals;
  u64 threads_before, all_threads;
  u32 grid_rank, grid_count;
};

enum class Fault : u32 { Trap = 1, Assert = 2, GridSyncWithoutCooperativeLaunch = 5, UnknownHostcall = 6, LongPrintf = 8 };
enum class RecordKind : u32 { Stdout = 1, Stderr = 2, Piece = 3 };
enum class ItemKind : u32 { Value = 1, Text = 2 };

// Primitives that only the library calls.
extern "C" {
HIPZE_PURE u32 __hipze_warp_size();
HIPZE_PURE const GLOBAL Table* __hipze_segment();
// Both give the table too, and tell the runtime which of its fields the kernel needs.
HIPZE_PURE const GLOBAL Table* __hipze_record_table();
HIPZE_PURE const GLOBAL Table* __hipze_heap_table();
// Null unless the launch is cooperative.
HIPZE_PURE GLOBAL GridState* __hipze_grid_state();
// As a shuffle, but the lane need not be active.
__device__ u32 __hipze_read_lane(u32 value, u32 lane);
// Reports the fault and ends the thread.
__device__ __attribute__((noreturn)) void __hipze_fault(Fault);
}

#define DEVICE_RELAXED __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT

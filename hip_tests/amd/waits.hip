// One warp waits for another, in each form that leaves a plain load in the machine code. For global memory that takes
// -mcumode. The first warp is the one that waits, as the CPU device runs it first.
#include "check.h"

struct Cells { int data[32], flags[32], other_flags[32]; };

__device__ int peek(int& cell) { return __hip_atomic_load(&cell, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP); }
__device__ void poke(int& cell, int value) { __hip_atomic_store(&cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP); }

__device__ int with_first_look_apart(Cells& cells, int own) {
  int seen = peek(cells.flags[own]);
  while (!seen) seen = peek(cells.flags[own]);
  return seen;
}

__device__ int with_limit(Cells& cells, int own) {
  int seen = peek(cells.flags[own]);
  for (int tries = 0; !seen && tries < 100000000; tries++) seen = peek(cells.flags[own]);
  return seen;
}

__device__ int for_two_flags(Cells& cells, int own) {
  int sum = peek(cells.flags[own]) + peek(cells.other_flags[own]);
  while (sum != 43) sum = peek(cells.flags[own]) + peek(cells.other_flags[own]);
  return sum - 1;
}

__device__ int for_all_lanes(Cells& cells, int own) {
  int seen = peek(cells.flags[own]);
  while (!__all(seen)) seen = peek(cells.flags[own]);
  return seen;
}

__device__ int for_flags_in_turn(Cells& cells, int own) {
  int seen = 0;
#pragma nounroll
  for (int index = own; index < 32; index++)
    while (!(seen = peek(cells.flags[index]))) {}
  return seen;
}

__device__ int for_data_read_before(Cells& cells, int own) {
  const int before = peek(cells.data[own]);
  while (!peek(cells.flags[own])) {}
  return peek(cells.data[own]) + before % 42;
}

__device__ int with_naps(Cells& cells, int own) {
  int index = own, seen;
  while (!(seen = peek(cells.flags[index]))) index = (index + 1) % 32, __builtin_amdgcn_s_sleep(1);
  return seen;
}

// The flag reaches the loop's end only through the branch that it steers.
__device__ int by_control_alone(Cells& cells, int own) {
  int sum = 0;
  while (sum < 42) {
    if (__any(peek(cells.flags[own]))) poke(cells.other_flags[own], sum += 14);
    else atomicAdd(&cells.other_flags[own], 2);
  }
  return sum;
}

__device__ int in_one_lane(Cells& cells, int own) {
  const int before = peek(cells.data[own]);
  if (threadIdx.x == 0)
    while (!peek(cells.flags[own])) {}
  __builtin_amdgcn_wave_barrier();
  return peek(cells.data[own]) + before % 42;
}

// The other lanes meet this one only after it has made another access.
__device__ int in_one_lane_with_answer(Cells& cells, int own) {
  const int before = peek(cells.data[own]);
  int header = 1;
  if (threadIdx.x == 0) {
    while (!peek(cells.flags[own])) {}
    header = peek(cells.other_flags[own]);
  }
  __builtin_amdgcn_wave_barrier();
  return peek(cells.data[own]) * header + before % 42;
}

__device__ int for_a_count_of_flags(Cells& cells, int own) {
  const int before = peek(cells.data[own]);
  for (int count = 0; count < 32;) {
    count = 0;
#pragma nounroll
    for (int index = 0; index < 32; index++) count += peek(cells.flags[index]) != 0;
  }
  return peek(cells.data[own]) + before % 42;
}

__device__ int through_a_private_array(Cells& cells, int own) {
  int seen[40] = {};
  for (int index = 0; !seen[own]; index = (index + 1) % 40) seen[index] = peek(cells.flags[index % 32]);
  return seen[own];
}

template <int (*wait)(Cells&, int), bool is_shared, bool is_per_lane> __global__ void wait_and_signal(int* results, Cells* global) {
  __shared__ Cells shared;
  Cells& cells = is_shared ? shared : *global;
  const int lane = threadIdx.x % 32;
  cells.data[lane] = cells.flags[lane] = cells.other_flags[lane] = 0;
  __syncthreads();
  if (__builtin_amdgcn_readfirstlane(threadIdx.x) == 0) {
    results[lane] = wait(cells, is_per_lane ? lane : 0);
  } else {
    // On a GPU, the other warp gets into its loop meanwhile.
#pragma nounroll
    for (int round = 0; round < 1000; round++) poke(cells.data[lane], 0), __threadfence_block();
    poke(cells.data[lane], 42);
    __threadfence_block();
    poke(cells.other_flags[lane], 1);
    poke(cells.flags[lane], 42);
  }
}

template <int (*wait)(Cells&, int)> void check() {
  for (auto kernel : {wait_and_signal<wait, true, true>, wait_and_signal<wait, true, false>, wait_and_signal<wait, false, true>}) {
    int* results = device_zeros<int>(32);
    kernel<<<1, 2 * WARP_SIZE>>>(results, device_zeros<Cells>(1));
    EXPECT(download(results, 32) == std::vector<int>(32, 42));
  }
}

// The wall clock is read on both sides of each reading of the cycles, so the bounds hold however the thread is delayed.
__global__ void wait_for_time(long* spans) {
  const long before = __builtin_amdgcn_s_memrealtime(), start = clock64(), first = __builtin_amdgcn_s_memrealtime();
  long last;
  while ((last = __builtin_amdgcn_s_memrealtime()) < first + 1000000) {}
  spans[0] = last - first, spans[1] = clock64() - start, spans[2] = __builtin_amdgcn_s_memrealtime() - before;
}

void cycles_pass_at_the_clock_rate() {
  int khz;
  long* spans = device_zeros<long>(3);
  OK(hipDeviceGetAttribute(&khz, hipDeviceAttributeClockRate, 0));
  wait_for_time<<<1, 1>>>(spans);
  const auto got = download(spans, 3);
  EXPECT(got[0] >= 1000000);
  EXPECT(got[0] * khz / 1000000 <= got[1] + 1 && got[1] - 1 <= got[2] * khz / 1000000);
}

int main() {
  cycles_pass_at_the_clock_rate();
  check<by_control_alone>();
  check<in_one_lane>();
  check<in_one_lane_with_answer>();
  check<for_a_count_of_flags>();
  check<through_a_private_array>();
  check<with_first_look_apart>();
  check<with_limit>();
  check<for_two_flags>();
  check<for_all_lanes>();
  check<for_flags_in_turn>();
  check<for_data_read_before>();
  check<with_naps>();
}

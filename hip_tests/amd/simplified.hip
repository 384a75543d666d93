// What the translator's simplifications must leave as it is: odd addresses, lanes that others need, and raw buffers.
#include <cmath>
#include <cstring>

#include "check.h"

using Words = int __attribute__((ext_vector_type(4)));
struct __attribute__((packed)) Packed { char tag; Words values; };

__global__ void add_packed(Packed* to, const Packed* from) { to[threadIdx.x].values = from[threadIdx.x].values + 1; }

// Shared and private memory take odd addresses too.
__global__ void through_odd_places(int* results, int shift) {
  __shared__ char common[64 * 8], wide[64 * 17];
  char own[256];
  const int id = threadIdx.x, value = 0x01020304 * id;
  int from_common, from_own;
  __builtin_memcpy(common + 7 * id + shift, &value, 4);
  for (int i = 0; i < 256; i++) own[i] = i * shift;
  __builtin_memcpy(own + 3 * id + shift, &value, 4);
  __builtin_memset(wide + 17 * id + shift, id, 16);
  __syncthreads();
  __builtin_memcpy(&from_common, common + 7 * (63 - id) + shift, 4);
  __builtin_memcpy(&from_own, own + 3 * id + shift * shift, 4);
  results[id] = from_common + 2 * from_own + wide[17 * (id ^ 1) + 1 + id % 16] - (id ^ 1);
}

// The same kernel gets pointers of each alignment, and so runs in each of its builds.
__global__ void copy_words(char* to, const char* from) { __builtin_memcpy(to + 16 * threadIdx.x, from + 16 * threadIdx.x, 16); }

void odd_addresses() {
  std::vector<char> bytes(2048);
  for (size_t i = 0; i < bytes.size(); i++) bytes[i] = i % 101;
  char *from = device_zeros<char>(2048), *to = device_zeros<char>(2048);
  OK(hipMemcpy(from, bytes.data(), 2048, hipMemcpyHostToDevice));
  for (int shift : {0, 1, 4, 16, 6}) {
    copy_words<<<1, 64>>>(to + 16 - shift, from + shift);
    EXPECT(std::memcmp(download(to + 16 - shift, 1024).data(), &bytes[shift], 1024) == 0);
  }
  through_odd_places<<<1, 64>>>((int*)to, 1);
  const auto sums = download((int*)to, 64);
  for (int id = 0; id < 64; id++) EXPECT(unsigned(sums[id]) == 0x01020304u * (63 + id));
  add_packed<<<1, 64>>>((Packed*)to, (Packed*)from);
  const auto got = download(to, 2048);
  for (int i = 0; i < 64 * 16; i++) EXPECT(got[i / 16 * 17 + 1 + i % 16] == bytes[i / 16 * 17 + 1 + i % 16] + (i % 4 == 0));
}

__global__ void across_lanes(int* results, int rounds) {
  __shared__ volatile int cells[64];
  const int id = threadIdx.x;
  // A vote inside a branch, and a value of the whole warp that leaves a loop.
  int votes = 0, steps = 0;
  if (id % 3) votes = __popcll(__ballot(id % 2));
  while (__any(steps < id % 32 + rounds)) steps++;
  // Fewer and fewer lanes, each of which reads what others have just written.
  cells[id] = id;
  for (int reach = 16; reach > 0; reach /= 2)
    if (id % 32 < reach) cells[id] = cells[id] + cells[id + reach];
  results[id] = votes + 100 * steps + 10000 * cells[id / 32 * 32];
}

void lanes_that_others_need() {
  int* results = device_zeros<int>(64);
  across_lanes<<<1, 64>>>(results, 2);
  const auto got = download(results, 64);
  for (int id = 0; id < 64; id++) {
    int votes = 0, sum = 0;
    for (int other = 0; other < 64; other++) {
      votes += other / WARP_SIZE == id / WARP_SIZE && id % 3 && other % 3 && other % 2;
      sum += other / 32 == id / 32 ? other : 0;
    }
    EXPECT(got[id] == votes + 100 * 33 + 10000 * sum);
  }
}

__device__ Words buffer_load(Words descriptor, int offset, int common, int cache) __asm("llvm.amdgcn.raw.buffer.load.v4i32");
__device__ void buffer_store(int value, Words descriptor, int offset, int common, int cache) __asm("llvm.amdgcn.raw.buffer.store.i32");

#ifdef __GFX9__
constexpr int RAW = 0x00020000;
#else
constexpr int RAW = 0x31014000;
#endif

__global__ void sum_fours(int* sums, int sum_bytes, const int* numbers, int number_bytes) {
  auto raw = [](const void* base, int bytes) { return Words{int(long(base)), int(long(base) >> 32), bytes, RAW}; };
  const Words four = buffer_load(raw(numbers, number_bytes), 16 * threadIdx.x, 0, 0);
  buffer_store(four.x + four.y + four.z + four.w - 1, raw(sums, sum_bytes), 4 * threadIdx.x, 0, 0);
}

// Past its end, a buffer reads as zeros and takes no writes.
void raw_buffers() {
  int *numbers = device_zeros<int>(256), *sums = device_zeros<int>(64);
  OK(hipMemsetD32(numbers, 5, 256));
  sum_fours<<<1, 64>>>(sums, 4 * 50, numbers, 4 * 42);
  const auto got = download(sums, 64);
  for (int id = 0; id < 64; id++) EXPECT(got[id] == (id < 10 ? 19 : id == 10 ? 9 : id < 50 ? -1 : 0));
}

// AMD's sine and cosine each have an `if` and an `else`, with copies of the blocks between them.
__global__ void waves(float* values, float divisor) {
  const float angle = values[threadIdx.x] / divisor;
  values[threadIdx.x] = sinf(angle) + 2 * cosf(angle);
}

void both_sides_of_a_branch() {
  // A warp of small angles, one of large ones, and one of both.
  std::vector<float> given(96);
  for (int id = 0; id < 96; id++) given[id] = (id + 1) * (id / 32 == 1 || (id / 32 == 2 && id % 3) ? 1e9f : 1);
  float* values = device_zeros<float>(96);
  OK(hipMemcpy(values, given.data(), 96 * sizeof(float), hipMemcpyHostToDevice));
  waves<<<1, 96>>>(values, 7);
  const auto got = download(values, 96);
  for (int id = 0; id < 96; id++) EXPECT(std::abs(got[id] - std::sin(given[id] / 7) - 2 * std::cos(given[id] / 7)) < 1e-5);
}

// This leaves no instruction.
__device__ void sync_warp() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

__global__ void sum_in_place(int* cells) {
  const int id = threadIdx.x;
  cells[id] = id + 1;
#pragma unroll
  for (int reach = 16; reach > 0; reach /= 2) {
    sync_warp();
    const int sum = id < reach ? cells[id] + cells[id + reach] : 0;
    sync_warp();
    cells[id] = sum;
  }
}

__global__ void smooth_in_place(int* cells) {
  const int id = threadIdx.x;
  cells[id] = id + 1;
  for (int round = 0; round < 4; round++) {
    sync_warp();
    const int sum = cells[id] + cells[id + 1];
    sync_warp();
    cells[id] = sum;
  }
}

void lanes_that_share_global_memory() {
  int* cells = device_zeros<int>(64);
  sum_in_place<<<1, 32>>>(cells);
  EXPECT(download(cells, 1)[0] == 528);
  smooth_in_place<<<1, 32>>>(cells);
  EXPECT(download(cells, 1)[0] == 48);
}

// One block counts in both halves of a word, whose alignment the translator cannot know, while another reads it.
__global__ void count_and_watch(char* bytes, int offset, int* torn) {
  unsigned long long *word = (unsigned long long*)(bytes + offset), seen = 0;
  for (unsigned long long step = 1; step <= 200000; step++) {
    if (blockIdx.x == 0) __hip_atomic_store(word, step << 32 | step, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    else seen = __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    if (unsigned(seen) != seen >> 32) *torn = 1;
  }
}

void words_stay_whole() {
  int* torn = device_zeros<int>(1);
  count_and_watch<<<2, 1>>>(device_zeros<char>(16), 8, torn);
  EXPECT(download(torn, 1)[0] == 0);
}

// Compilers write these constants as 2.0 and 1.0, which mean other bits to each instruction.
__global__ void with_inline_constants(unsigned* words) {
  using Shorts = unsigned short __attribute__((ext_vector_type(2)));
  using Halves = _Float16 __attribute__((ext_vector_type(2)));
  words += threadIdx.x;
  words[0] = __builtin_bit_cast(unsigned, __builtin_bit_cast(Shorts, words[0]) + Shorts{0, 0x4000});
  words[1] = __builtin_bit_cast(unsigned, __builtin_bit_cast(Shorts, words[1]) + Shorts{0x4000, 0x4000});
  const Halves pair = __builtin_bit_cast(Halves, words[2]);
#if __has_builtin(__builtin_amdgcn_fdot2)
  words[2] = __builtin_amdgcn_fdot2(pair, Halves{1, 0}, float(words[3]), false);
#else
  words[2] = float(pair.x) + words[3];
#endif
}

void inline_constants() {
  const unsigned given[] = {0x20001, 0x20001, 0x42004000, 5};
  unsigned* words = device_zeros<unsigned>(4);
  OK(hipMemcpy(words, given, sizeof given, hipMemcpyHostToDevice));
  with_inline_constants<<<1, 1>>>(words);
  EXPECT((download(words, 3) == std::vector<unsigned>{0x40020001, 0x40024001, 7}));
}

__global__ void turn(float* turns) {
  turns[threadIdx.x] = __builtin_amdgcn_sinf(turns[threadIdx.x]) + 2 * __builtin_amdgcn_cosf(turns[threadIdx.x]);
}

void huge_angles() {
  const float given[] = {0.25f, 0x1p126f, 0x1p127f, -0x1.fffffep127f, INFINITY};
  float* turns = device_zeros<float>(5);
  OK(hipMemcpy(turns, given, sizeof given, hipMemcpyHostToDevice));
  turn<<<1, 5>>>(turns);
  EXPECT((download(turns, 4) == std::vector<float>{1, 2, 2, 2}) && std::isnan(download(turns + 4, 1)[0]));
}

// The lanes that have left the loop go on converting, with nothing loaded.
template <class From, class To> __global__ void convert(const From* in, int* out, int count) {
  for (int at = threadIdx.x; at < count; at += 64) out[at] = To(in[at]);
}

template <class From, class To> void inactive_lanes_stay_so() {
  int* out = device_zeros<int>(128);
  OK(hipMemset(out, -1, 128 * sizeof(int)));
  convert<From, To><<<1, 64>>>((const From*)device_zeros<double>(128), out, 70);
  const auto got = download(out, 128);
  for (int at = 0; at < 128; at++) EXPECT(got[at] == (at < 70 ? 0 : -1));
}

int main() {
  inactive_lanes_stay_so<_Float16, short>(), inactive_lanes_stay_so<float, int>(), inactive_lanes_stay_so<double, int>();
  huge_angles();
  lanes_that_share_global_memory();
  words_stay_whole();
  inline_constants();
  both_sides_of_a_branch();
  odd_addresses();
  lanes_that_others_need();
  raw_buffers();
}

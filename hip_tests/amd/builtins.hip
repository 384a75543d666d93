// Instructions that a compiler writes only for their builtins. GFX11 selects that generation's.
#include "check.h"

using Words = std::vector<unsigned>;

// What a kernel makes of three words, which it cannot know.
Words results_of(void (*kernel)(unsigned*), size_t count) {
  const unsigned given[] = {0x80008000, 0xff000203, 5};
  unsigned* words = device_zeros<unsigned>(count + 3);
  OK(hipMemcpy(words, given, sizeof given, hipMemcpyHostToDevice));
  kernel<<<1, 1>>>(words);
  return download(words + 3, count);
}

#define KERNEL(name, ...)                                     \
  __global__ void name(unsigned* words) {                     \
    words += threadIdx.x;                                     \
    const unsigned a = words[0], b = words[1], c = words[2];  \
    const long results[] = {__VA_ARGS__};                     \
    for (const long result : results) *(3 + words++) = result; \
  }

KERNEL(of_bytes, __builtin_amdgcn_sad_u8(a, b, c), __builtin_amdgcn_sad_hi_u8(a, b, c), __builtin_amdgcn_msad_u8(a, b, c),
       __builtin_amdgcn_lerp(a, b, c), __builtin_amdgcn_udot4(a, b, c, false), __builtin_amdgcn_udot8(a, b, c, false))

void bytes() {
  const unsigned distances = 127 + 0 + 126 + 3;
  EXPECT((results_of(of_bytes, 6) ==
          Words{distances + 5, (distances << 16) + 5, distances + 5, 0xbf004102, 128 * (255 + 2) + 5, 8 * 15 + 5}));
}

#ifdef GFX11
KERNEL(dots, __builtin_amdgcn_sudot4(true, a, true, b, c, false), __builtin_amdgcn_sudot4(true, a, false, b, c, false),
       __builtin_amdgcn_sudot4(false, a, true, b, c, false), __builtin_amdgcn_sudot4(false, a, false, b, ~c / 2, true),
       __builtin_amdgcn_sudot4(true, a, false, b, a, true), __builtin_amdgcn_sudot8(true, a, true, b, c, false),
       __builtin_amdgcn_sudot8(true, a, false, b, c, false), __builtin_amdgcn_sudot8(false, a, true, b, c, false))

void signed_dots() {
  EXPECT((results_of(dots, 8) ==
          Words{-128u * (-1 + 2) + 5, -128u * (255 + 2) + 5, 128 * (-1 + 2) + 5, 0x7fffffff, 0x80000000,
                8 + 5, -8u * 15 + 5, -8u + 5}));
}

__global__ void swap_halves(unsigned* words) {
  asm("v_swap_b16 %0.h, %1.l" : "=v"(words[3]), "=v"(words[4]) : "0"(words[0]), "1"(words[1]));
  asm("v_swap_b16 %0.l, %0.h" : "=v"(words[5]) : "0"(words[1]));
}
#else
using Shorts = short __attribute__((ext_vector_type(2)));
using Ushorts = unsigned short __attribute__((ext_vector_type(2)));
__device__ Shorts shorts(unsigned word) { return __builtin_bit_cast(Shorts, word); }
__device__ Ushorts ushorts(unsigned word) { return __builtin_bit_cast(Ushorts, word); }

KERNEL(dots, __builtin_amdgcn_sdot2(shorts(a), shorts(b), c, false), __builtin_amdgcn_sdot2(shorts(a), shorts(a), c, true),
       __builtin_amdgcn_sdot2(shorts(a), Shorts{2, 0}, c, false), __builtin_amdgcn_udot2(ushorts(a), ushorts(b), c, false),
       __builtin_amdgcn_udot2(ushorts(b), ushorts(b), ~c, true), __builtin_amdgcn_sdot8(a, b, c, false),
       __builtin_amdgcn_sdot2(shorts(b), Shorts{-1, -1}, c, false), __builtin_amdgcn_sdot2(shorts(b).yx, shorts(c), 0, false),
       __builtin_amdgcn_udot2(ushorts(b).yy, ushorts(c).xx, 0, false))

void signed_dots() {
  EXPECT((results_of(dots, 9) ==
          Words{-32768u * (-256 + 515) + 5, 0x7fffffff, -65536u + 5, 32768u * (65280 + 515) + 5, 0xffffffff, 8 + 5,
                256u - 515 + 5, -256u * 5, 2 * 65280 * 5}));
}
#endif

// The pairs are (1, 2) and (3, 5).
using Halves = _Float16 __attribute__((ext_vector_type(2)));
__device__ Halves pair(unsigned five, unsigned word) { return __builtin_bit_cast(Halves, word - 5 + five); }
#define DOT(x, y) long(__builtin_amdgcn_fdot2(x, y, c, false))
#define P pair(c, 0x40003c00)
#define Q pair(c, 0x45004200)
KERNEL(of_halves, DOT(P, Q), DOT(P.yx, Q), DOT(P.xx, Q.yy), DOT(-P, Q), DOT((Halves{P.x, -P.y}), Q), DOT(P, (Halves{4, 4})),
       long(__builtin_amdgcn_fdot2(P, Q, c, true)))

void dots_of_halves() { EXPECT((results_of(of_halves, 7) == Words{18, 16, 15, -8u, -2u, 17, 18})); }

// ROCm 6 makes `__smid` of the engine, the array and the processor in the register HW_ID1, and ROCm 5 of another.
#define FIELD(size, offset) __builtin_amdgcn_s_getreg((size - 1) << 11 | offset << 6 | 23)
__global__ void places(unsigned* found) {
  found[2 * blockIdx.x] = FIELD(3, 18) << 5 | FIELD(1, 16) << 4 | FIELD(4, 10);
  found[2 * blockIdx.x + 1] = __smid();
}

void processors() {
  int count;
  OK(hipDeviceGetAttribute(&count, hipDeviceAttributeMultiprocessorCount, 0));
  unsigned* found = device_zeros<unsigned>(2 * 200);
  places<<<200, 1>>>(found);
  const auto got = download(found, 2 * 200);
  for (int block = 0; block < 200; block++) EXPECT(got[2 * block] == block % count && got[2 * block + 1] == block % count % 64);
}

using Descriptor = int __attribute__((ext_vector_type(4)));
__device__ int load_from_buffer(Descriptor, int, int, int) __asm("llvm.amdgcn.raw.buffer.load.i32");

// Each wave has a row of its own, so all of the descriptor comes from vector registers.
__global__ void read_rows(const int* rows, int length, int* out) {
  const size_t row = size_t(rows + threadIdx.x / 32 * length);
  out[threadIdx.x] = load_from_buffer(Descriptor{int(row), int(row >> 32), 4 * length, 0x31004000}, threadIdx.x % 32 * 4, 0, 0);
}

void buffers_by_wave() {
  int rows[40], *const memory = device_zeros<int>(128);
  for (int i = 0; i < 40; i++) rows[i] = i + 1;
  OK(hipMemcpy(memory, rows, sizeof rows, hipMemcpyHostToDevice));
  read_rows<<<1, 64>>>(memory, 20, memory + 64);
  const auto got = download(memory + 64, 64);
  for (int id = 0; id < 64; id++) EXPECT(got[id] == (id % 32 < 20 ? id / 32 * 20 + id % 32 + 1 : 0));
}

int main() {
  buffers_by_wave();
  bytes();
  signed_dots();
  dots_of_halves();
  processors();
#ifdef GFX11
  EXPECT((results_of(swap_halves, 3) == Words{0x02038000, 0xff008000, 0x0203ff00}));
#endif
}

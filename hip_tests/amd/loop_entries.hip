// A loop with two entries in gfx9's machine code, as recursion makes it. Lanes part just before an edge back.
#include "check.h"

// A load that passes the cache could give each lane another value, for all that the translator knows.
#define KERNEL(name, policy)                                                            \
  __global__ void name(unsigned* cells, const unsigned* rounds, unsigned starts_late) { \
    unsigned value = threadIdx.x;                                                       \
    asm volatile("s_load_dword s40, %2, 0 " policy "\n"                                 \
                 "s_waitcnt lgkmcnt(0)\n"                                               \
                 "s_cmp_eq_u32 %3, 1\n"                                                 \
                 "s_cbranch_scc1 2f\n"                                                  \
                 "1: v_mad_u32_u24 %0, %0, 3, s40\n"                                    \
                 "2: s_sub_u32 s40, s40, 1\n"                                           \
                 "s_cbranch_scc1 3f\n"                                                  \
                 "v_and_b32 v20, 4, %0\n"                                               \
                 "v_cmp_ne_u32 vcc, 0, v20\n"                                           \
                 "s_and_saveexec_b64 s[42:43], vcc\n"                                   \
                 "global_store_dword %1, %0, off\n"                                     \
                 "s_mov_b64 exec, s[42:43]\n"                                           \
                 "s_branch 1b\n"                                                        \
                 "3:"                                                                   \
                 : "+&v"(value)                                                         \
                 : "v"(cells + 64 + threadIdx.x), "s"(rounds), "s"(starts_late)         \
                 : "s40", "s42", "s43", "v20", "vcc", "scc", "memory");                 \
    cells[threadIdx.x] = value;                                                         \
  }
KERNEL(together, "")
KERNEL(may_part, "glc")

int main() {
  constexpr unsigned rounds = 5;
  unsigned* count = device_zeros<unsigned>(1);
  OK(hipMemcpy(count, &rounds, sizeof rounds, hipMemcpyHostToDevice));
  for (auto kernel : {together, may_part}) {
    for (unsigned starts_late : {0, 1}) {
      unsigned* cells = device_zeros<unsigned>(128);
      kernel<<<1, 64>>>(cells, count, starts_late);
      OK(hipGetLastError());
      const std::vector<unsigned> got = download(cells, 128);
      for (unsigned lane = 0; lane < 64; lane++) {
        unsigned value = starts_late ? lane : 3 * lane + rounds, stored = 0;
        for (unsigned left = rounds; left--; value = 3 * value + left) stored = value & 4 ? value : stored;
        EXPECT(got[lane] == value && got[64 + lane] == stored);
      }
    }
  }
}

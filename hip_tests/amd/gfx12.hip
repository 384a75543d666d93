// What gfx12 moves between lanes, and its split barrier. Our compiler builds this too.
#include "check.h"

using Word = unsigned long;

__host__ __device__ Word input(int thread) { return 0x9e3779b97f4a7c15 * (thread + 1); }

template <class Function> __global__ void evaluate(Word* words, Function function) {
  words[threadIdx.x] = function(words[threadIdx.x], threadIdx.x);
}

template <class Function> hipError_t launch(Word* words, int threads, Function function) {
  for (int thread = 0; thread < threads; thread++) words[thread] = input(thread);
  evaluate<<<1, threads>>>(words, function);
  return hipGetLastError();
}

template <class Function> void check(const char* name, int threads, Function function, Word (*expected)(int)) {
  Word* words;
  std::puts(name);
  OK(hipHostMalloc((void**)&words, threads * sizeof(Word)));
  OK(launch(words, threads, function));
  OK(hipDeviceSynchronize());
  for (int thread = 0; thread < threads; thread++) EXPECT(words[thread] == expected(thread));
}

#define DEVICE [] __device__(Word own, int thread) -> Word
#define HOST [](int thread) -> Word

// The value so many lanes down in the row, or 0 there and in the banks that are left out.
template <int distance, int banks> __device__ Word from_below(Word value) {
  const auto half = [](unsigned bits) -> Word { return unsigned(__builtin_amdgcn_update_dpp(0, bits, 0x110 + distance, 15, banks, false)); };
  return half(value) | half(value >> 32) << 32;
}

void dpp() {
  check("prefix sum with carries", 32, DEVICE {
    own += from_below<1, 15>(own), own += from_below<2, 15>(own), own += from_below<4, 14>(own);
    return own + from_below<8, 12>(own);
  }, HOST {
    Word sum = 0;
    for (int other = thread & ~15; other <= thread; other++) sum += input(other);
    return sum;
  });
  check("comparison", 32, DEVICE {
    unsigned mask = ~0u;
    asm volatile("v_cmp_ne_u32_e64_dpp %0, %1, %1 row_shr:1 row_mask:0xf bank_mask:0xb" : "=s"(mask) : "v"(unsigned(own)));
    return mask;
  }, HOST { return 0xf0fef0fe; });
}

void permutes() {
  check("v_permlane16_var", 32, DEVICE { return __builtin_amdgcn_permlane16_var(0, own, thread * 5, false, false); },
        HOST { return unsigned(input((thread & 16) | thread * 5 % 16)); });
  check("v_permlanex16_var", 32, DEVICE { return __builtin_amdgcn_permlanex16_var(0, own, thread * 3, false, false); },
        HOST { return unsigned(input((~thread & 16) | thread * 3 % 16)); });
  check("v_permlane64", 32, DEVICE {
    unsigned kept = thread;
    asm volatile("v_permlane64_b32 %0, %1" : "+v"(kept) : "v"(unsigned(own)));
    return kept;
  }, HOST { return thread; });
#ifndef __HIPZE__
  check("ds_bpermute_fi", 32, DEVICE {
    unsigned read = 0, old;
    asm volatile("s_and_saveexec_b32 %1, 0xffff\n ds_bpermute_fi_b32 %0, %2, %3\n s_wait_dscnt 0\n s_mov_b32 exec_lo, %1"
                 : "+v"(read), "=&s"(old) : "v"(4 * (31 - thread)), "v"(unsigned(own)) : "scc");
    return read;
  }, HOST { return thread < 16 ? unsigned(input(31 - thread)) : 0; });
#endif
}

void split_barriers() {
  check("work between the signal and the wait", 64, DEVICE {
    __shared__ Word all[64];
    all[thread] = own;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier_signal(-1);
    Word steps = 0;
    for (; own; own /= 3) steps++, __builtin_amdgcn_s_sleep_var(thread / 64);
    __builtin_amdgcn_s_barrier_wait(-1);
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    return all[63 - thread] + steps;
  }, HOST {
    Word steps = 0;
    for (Word own = input(thread); own; own /= 3) steps++;
    return input(63 - thread) + steps;
  });
#ifdef REFUSED
  Word words[64];
  EXPECT(hipErrorInvalidImage == launch(words, 64, DEVICE {
    __shared__ volatile int flag;
    flag = 0;
    __syncthreads();
    __builtin_amdgcn_s_barrier_signal(-1);
    while (thread < 32 && !flag) {}
    __builtin_amdgcn_s_barrier_wait(-1);
    return flag = 1;
  }));
#endif
}

// Each thread takes 5 from two cells that hold its index.
__global__ void subtract(unsigned* cells) {
  unsigned* own = cells + 2 * threadIdx.x;
  own[0] = own[1] = threadIdx.x;
  asm volatile("global_atomic_sub_clamp_u32 %0, %1, off" : : "v"(own), "v"(5) : "memory");
  asm volatile("global_atomic_cond_sub_u32 %0, %1, off" : : "v"(own + 1), "v"(5) : "memory");
}

void guarded_subtractions() {
  unsigned* cells = device_zeros<unsigned>(20);
  subtract<<<1, 10>>>(cells);
  const auto got = download(cells, 20);
  for (unsigned id = 0; id < 10; id++) EXPECT(got[2 * id] == (id < 5 ? 0 : id - 5) && got[2 * id + 1] == (id < 5 ? id : id - 5));
}

int main() {
  guarded_subtractions();
  dpp();
  permutes();
  split_barriers();
}

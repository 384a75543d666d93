// What Debian's HIP 5.2 headers expect of the compiler and its libraries, and clang 22 no longer has.
#if defined(__GFX9__) || WARP_SIZE == 64
#define __AMDGCN_WAVEFRONT_SIZE 64
#else
#define __AMDGCN_WAVEFRONT_SIZE 32
#endif

extern "C" inline __attribute__((device, used)) void __atomic_work_item_fence(unsigned, unsigned, unsigned) {
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}

# What cannot work is refused with its place and its cause.
set -eu
cat > refused.hip <<'END'
__device__ int elsewhere(int);
extern __device__ int unknown;
__device__ void never_called() { asm("s_endpgm"); }
__global__ void waits() { asm volatile("s_waitcnt vmcnt(0)" ::: "memory"); }
__global__ void undefined(int* out) { *out = elsewhere(1); }
__global__ void missing(int* out) { *out = unknown; }
__global__ void unsized(int* out) { int* cells = (int*)__builtin_alloca(*out); *out = cells[out[1]] = out[2], out[3] = cells[0]; }
__global__ void harmless(int* out) { asm volatile("" ::: "memory"); }
END
if "$1/bin/hipcc" --genco refused.hip -o refused.co 2> refused.log; then exit 1; fi
cat refused.log
grep 'refused.hip:5: error: undefined device function elsewhere(int).*-fgpu-rdc' refused.log
grep 'refused.hip:6: error: undefined device variable unknown' refused.log
grep 'refused.hip:7: error: .*stack memory of variable size' refused.log
[ "$(grep -c '^refused.hip' refused.log)" = 3 ]

cat > assembly.hip <<'END'
__global__ void masked() { asm volatile("s_mov_b32 exec_lo, 1"); }
__global__ void hardware(long* out) { *out = __builtin_amdgcn_s_getreg(4); }
__global__ void carry(int* out) { asm volatile("v_add_co_ci_u32 %0, vcc_lo, 0, 0, vcc_lo" : "=v"(*out)); }
END
if "$1/bin/hipcc" --genco assembly.hip -o refused.co 2> refused.log; then exit 1; fi
grep 'assembly.hip:1: error: .*cannot change EXEC' refused.log
grep 'assembly.hip:2: error: .*s.getreg' refused.log
grep 'assembly.hip:3: error: .*no operand of its statement' refused.log

cat > wide.hip <<'END'
#include <hip/hip_runtime.h>
__global__ void sum(int* out) { for (int lanes = LANES / 2; lanes; lanes /= 2) *out += __shfl_down(*out, lanes); }
END
"$1/bin/hipcc" --genco --offload-arch=gfx90a -DLANES=warpSize wide.hip -o wide.co
if "$1/bin/hipcc" --genco --offload-arch=gfx90a -DLANES=64 wide.hip -o wide.co 2> refused.log; then exit 1; fi
grep 'wide.hip:2: error: this shuffle reaches past lane 31' refused.log

cat > guarded.hip <<'END'
#include <hip/hip_runtime.h>
__global__ void sum(int* out, int lanes) { *out = lanes == 64 ? __shfl_xor(*out, 32) : __shfl(*out, 33, 16); }
int main(int count, char**) {
  int* out;
  if (hipMalloc(&out, 4)) return 2;
  sum<<<1, 32>>>(out, 32 * count);
  return hipDeviceSynchronize() != hipSuccess;
}
END
"$1/bin/hipcc" --offload-arch=gfx90a guarded.hip -o guarded
./guarded
if ./guarded 64 2> refused.log; then exit 1; fi
grep 'shuffled past lane 31' refused.log

if "$1/bin/hipcc" refused.hip -o 2> refused.log; then exit 1; fi
grep -e '-o needs a value' refused.log

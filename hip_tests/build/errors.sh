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
__global__ void traps(int* out) { if (*out) asm volatile("s_trap 2"); }
__global__ void caller(void** out) { *out = __builtin_return_address(0); }
__global__ void frame(void** out) { *out = __builtin_frame_address(0); }
extern "C" __device__ int __ockl_wfscan_add_i32(int, bool);
__global__ void library(int* out) { *out = __ockl_wfscan_add_i32(*out, true); }
END
if "$1/bin/hipcc" --genco refused.hip -o refused.co 2> refused.log; then exit 1; fi
cat refused.log
grep 'refused.hip:5: error: undefined device function elsewhere(int).*-fgpu-rdc' refused.log
grep 'refused.hip:6: error: undefined device variable unknown' refused.log
grep 'refused.hip:7: error: .*stack memory of variable size' refused.log
[ "$(grep -c 'refused.hip:1[01]: error: .*no return address or frame address' refused.log)" = 2 ]
grep 'refused.hip:13: error: .*device library does not have.*__ockl_wfscan_add_i32' refused.log
[ "$(grep -c '^refused.hip' refused.log)" = 6 ]

cat > assembly.hip <<'END'
__global__ void masked() { asm volatile("s_mov_b32 exec_lo, 1"); }
__global__ void hardware(long* out) { *out = __builtin_amdgcn_s_getreg(4); }
__global__ void carry(int* out) { asm volatile("v_add_co_ci_u32 %0, vcc_lo, 0, 0, vcc_lo" : "=v"(*out)); }
END
if "$1/bin/hipcc" --genco assembly.hip -o refused.co 2> refused.log; then exit 1; fi
grep 'assembly.hip:1: error: .*cannot change EXEC' refused.log
grep 'assembly.hip:2: error: .*s.getreg' refused.log
grep 'assembly.hip:3: error: .*no operand of its statement' refused.log

echo '__device__ int other() { return 1; }' > narrow.hip
echo '#include <hip/hip_runtime.h>
__device__ int other(); __global__ void kernel(int* out) { *out = other(); } int main() {}' > wide.hip
"$1/bin/hipcc" -fgpu-rdc -c narrow.hip
if "$1/bin/hipcc" -fgpu-rdc --offload-arch=gfx90a wide.hip narrow.o -o mixed 2> refused.log; then exit 1; fi
grep 'has warps of .*compile all with the same --offload-arch' refused.log

if "$1/bin/hipcc" refused.hip -o 2> refused.log; then exit 1; fi
grep -e '-o needs a value' refused.log

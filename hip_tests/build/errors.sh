# What cannot work is refused with its place and its cause.
set -eu
cat > refused.hip <<'END'
__device__ int elsewhere(int);
extern __device__ int unknown;
__device__ void never_called() { asm("s_nop 0"); }
__global__ void assembly() { asm volatile("s_waitcnt vmcnt(0)" ::: "memory"); }
__global__ void undefined(int* out) { *out = elsewhere(1); }
__global__ void missing(int* out) { *out = unknown; }
__global__ void unsized(int* out) { int* cells = (int*)__builtin_alloca(*out); *out = cells[out[1]] = out[2], out[3] = cells[0]; }
__global__ void harmless(int* out) { asm volatile("" ::: "memory"); }
END
if "$1/bin/hipcc" --genco refused.hip -o refused.co 2> refused.log; then exit 1; fi
cat refused.log
grep 'refused.hip:4: error: inline assembly.*s_waitcnt' refused.log
grep 'refused.hip:5: error: undefined device function elsewhere(int).*-fgpu-rdc' refused.log
grep 'refused.hip:6: error: undefined device variable unknown' refused.log
grep 'refused.hip:7: error: .*stack memory of variable size' refused.log
[ "$(grep -c '^refused.hip' refused.log)" = 4 ]

if "$1/bin/hipcc" refused.hip -o 2> refused.log; then exit 1; fi
grep -e '-o needs a value' refused.log

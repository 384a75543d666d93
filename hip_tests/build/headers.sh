# No header of an installed ROCm mixes with ours, and OpenMP's can be included.
set -eu
printf '#include <hip/amd_detail/hip_prof_str.h>\n' > tracing.hip
if "$1/bin/hipcc" -fsyntax-only tracing.hip 2> tracing.log; then exit 1; fi
grep 'hipze has no tracing interface' tracing.log

cat > threads.hip <<'END'
#include <hip/hip_runtime.h>
#include <omp.h>
__global__ void count(int* out) { atomicAdd(out, 1); }
int main() {
  int* out;
  if (hipMallocManaged(&out, sizeof *out) != hipSuccess) return 1;
  *out = 0;
  omp_set_num_threads(3);
#pragma omp parallel
  count<<<1, 1>>>(out);
  return hipDeviceSynchronize() != hipSuccess || *out != 3;
}
END
[ threads -nt "$1/lib/hipze/hipze-compile" ] || "$1/bin/hipcc" -fopenmp threads.hip -o threads
./threads

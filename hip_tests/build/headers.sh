# No header of an installed ROCm mixes with ours, OpenMP's can be included, and a program's macros leave ours alone.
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

# A program's macros, each of which would break any code, leave the headers alone and outlast them.
printf '%s\n' A C D T Scalar Real Type Value Mask block lane bits warp > words.txt
{
  sed 's/.*/#define & 7 @/' words.txt
  for header in $(cd "$1/include" && ls hip/*.h | grep -v gl_interop); do echo "#include <$header>"; done
  sed 's/.*/#ifndef &\n#error & is lost\n#endif/' words.txt
} > macros.h
"$1/bin/hipcc" -fsyntax-only -DScalar='7 @' -x hip macros.h
for language in c c++; do gcc -fsyntax-only -I "$1/include" -x $language macros.h; done

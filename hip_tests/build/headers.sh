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

# Each word of the headers is a macro that breaks any code, except for keywords and the names of HIP and of C.
# If this fails for a new name of a parameter, member or variable, add it to hip/detail/hide_macros.h.
public="INT64_C NDEBUG NULL OCML_BASIC_ROUNDED_OPERATIONS UINT64_C abort alignas assert auto bool case ceil char char4 class
  clock clock64 const constexpr cooperative_groups cos decltype default define defined dim3 do double double2 double4
  elif else endif enum error exp exp10 exp2 explicit extern false float float2 float3 float4 floor for free friend
  h2rcp h2rsqrt half half2 hrcp hrsqrt if ifdef ifndef index inline int isinf isnan iszero lane_mask log log10 log2
  long longlong major make_ make_double2 make_float2 memcpy memset minor namespace nullptr operator pragma printf
  private protected public reinterpret_cast return rint short short2 signed sin sizeof sqrt static static_assert
  static_cast std struct switch template texture this true trunc typedef typename uchar uchar4 uint uint3 ullong ulong
  ulonglong undef union unsigned ushort ushort2 using void volatile wall_clock64 while"
printf '%s\n' $public > public.txt
find "$1/include/hip" -name '*.h' -exec sed -E 's/"[^"]*"//g; s,//.*|/\*.*\*/|.*#include.*|__has_include\([^)]*\),,g' {} + |
  grep -ow '[A-Za-z][A-Za-z0-9_]*' | grep -vE '^(i?hip|HIP|amd_|[a-z].*[A-Z])|_t$' | sort -u | grep -vxFf public.txt > words.txt
grep -x Scalar words.txt
{
  sed 's/.*/#define & 7 @/' words.txt
  for header in $(cd "$1/include" && ls hip/*.h | grep -v gl_interop); do echo "#include <$header>"; done
  sed 's/.*/#ifndef &\n#error & is lost\n#endif/' words.txt
} > macros.h
"$1/bin/hipcc" -fsyntax-only -DScalar='7 @' -x hip macros.h
for language in c c++; do gcc -fsyntax-only -I "$1/include" -x $language macros.h; done

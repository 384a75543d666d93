# With --hipstdpar, both sides see the header of the algorithms, and kernels may call functions without `__device__`.
set -eu
mkdir -p algorithms
cat > algorithms/hipstdpar_lib.hpp <<'END'
#include <hip/hip_runtime.h>
template <class Function> __global__ void apply(int* values, Function function) { values[threadIdx.x] = function(threadIdx.x); }
template <class Function> void tabulate(int* values, int count, Function function) { apply<<<1, count>>>(values, function); }
END
cat > stdpar.cpp <<'END'
static int host_variable = 1;
int square(int value) { return value * value; }
int main() {
  int* values;
  if (hipMallocManaged(&values, 8 * sizeof(int)) != hipSuccess) return 1;
  asm volatile("pause");
  host_variable = 2;
  tabulate(values, 8, [](int index) { return square(index) + OFFSET; });
  return hipDeviceSynchronize() != hipSuccess || values[7] != 52;
}
END
"$1/bin/hipcc" -Werror --hipstdpar --hipstdpar-path=algorithms -DOFFSET=3 -c stdpar.cpp
"$1/bin/hipcc" -Werror --hipstdpar --hipstdpar-path=algorithms stdpar.o -o stdpar
./stdpar

# The device must not get a copy of a variable that the host changes.
if "$1/bin/hipcc" --hipstdpar --hipstdpar-path=algorithms -DOFFSET=host_variable -c stdpar.cpp 2> stdpar.log; then exit 1; fi
grep 'stdpar.cpp:8: error: undefined device variable host_variable' stdpar.log

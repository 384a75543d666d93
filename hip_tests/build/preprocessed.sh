# A source that is preprocessed first gives a whole and right program too.
set -eu
hipcc=$1/bin/hipcc
rm -rf preprocessed && mkdir preprocessed && cd preprocessed
cat > whole.hip <<'END'
#include <hip/hip_runtime.h>
__global__ void kernel(int* __restrict__ cells) {
  cells[threadIdx.x] = threadIdx.x;
  __syncthreads();
  cells[64 + threadIdx.x] = cells[63 - threadIdx.x];
}
// Needs the calling convention that hipcc gives the device's front end.
void (*launched)(int*) = kernel;
int main() {
  int* cells;
  if (hipMallocManaged(&cells, 128 * sizeof(int))) return 1;
  launched<<<1, 64>>>(cells);
  return hipDeviceSynchronize() || cells[64] != 63;
}
END
"$hipcc" -E whole.hip -o whole.hipi
cp whole.hipi whole.txt
"$hipcc" whole.hipi -o by_name
"$hipcc" -c -x hip-cpp-output whole.txt -o by_option.o
"$hipcc" by_option.o -o by_option
"$hipcc" -save-temps whole.hip -o saved
# A pipe can be read only once.
echo '#include "whole.hip"' | "$hipcc" -x hip - -o piped
cat whole.hip | "$hipcc" -x hip /dev/stdin -o named_pipe
for program in by_name by_option saved piped named_pipe; do ./$program; done

cat > flush.hip <<'END'
#include <hip/hip_runtime.h>
__global__ void halve(float* cell) { *cell /= 2; }
int main() {
  float* cell;
  if (hipMallocManaged(&cell, sizeof(float))) return 1;
  *cell = 0x1p-126f;
  halve<<<1, 1>>>(cell);
  return hipDeviceSynchronize() || *cell != 0;
}
END
"$hipcc" -save-temps -fgpu-flush-denormals-to-zero flush.hip -o flush
./flush

# hipcc must also work under a parent that ignores its children.
env --ignore-signal=CHLD "$hipcc" -c whole.hip

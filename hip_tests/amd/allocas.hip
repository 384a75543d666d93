// clang leaves a gap of the whole wave's size after each `alloca`. What no longer fits the stack ends the kernel.
#include "check.h"

__device__ __noinline__ int ends_of_one(int count) {
  volatile int* numbers = (int*)__builtin_alloca(count * sizeof(int));
  for (int i = 0; i < count; i++) numbers[i] = i;
  return numbers[count - 1] + numbers[1];
}
__global__ void one(int* out, int count) { *out = ends_of_one(count); }

__global__ void two(int* out, int count) {
  volatile int* first = (int*)__builtin_alloca(count * sizeof(int));
  volatile int* second = (int*)__builtin_alloca(count * sizeof(int));
  for (int i = 0; i < count; i++) first[i] = i, second[i] = 100 * i;
  *out = first[count - 1] + second[count - 1];
}

int main() {
  int* out = device_zeros<int>(1);
  one<<<1, 1>>>(out, 500);
  EXPECT(download(out, 1)[0] == 500);
  two<<<1, 1>>>(out, 5);
  EXPECT(download(out, 1)[0] == 404);
  two<<<1, 1>>>(out, 300);
  EXPECT(hipDeviceSynchronize() == hipErrorLaunchFailure);
}

// hipLimitStackSize sizes the stack of machine code that recurses.
#include <dlfcn.h>

#include "check.h"

__device__ __noinline__ int total(int n) {
  volatile int frame[16];
  frame[n % 16] = n;
  return n ? total(n - 1) + frame[n % 16] : 0;
}
__global__ void deep(int* out, int depth) { *out = total(depth); }

__global__ void allocate(int* out, int count) {
  volatile int* numbers = (int*)__builtin_alloca(count * sizeof(int));
  for (int i = 0; i < count; i++) numbers[i] = i;
  *out = numbers[count - 1] + numbers[1];
}

// With an argument, the stack overflows by a few words of `alloca`.
int main(int arguments, char**) {
  // AMD's 5.2, whose header and library this is built with, has neither the function nor the limit's name.
  const auto set_limit = (hipError_t(*)(int, size_t))dlsym(RTLD_DEFAULT, "hipDeviceSetLimit");
  const int stack_size = 0;
  int* out = device_zeros<int>(1);
  OK(set_limit(stack_size, 32 << 10));
  deep<<<1, 1>>>(out, 300);
  EXPECT(download(out, 1)[0] == 45150);
  OK(set_limit(stack_size, 1024));
  allocate<<<1, 1>>>(out, 2000);
  EXPECT(download(out, 1)[0] == 2000);
  if (arguments > 1) allocate<<<1, 1>>>(out, 2060);
  else deep<<<1, 1>>>(out, 300);
  EXPECT(hipDeviceSynchronize() == hipErrorLaunchFailure);
}

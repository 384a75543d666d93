// Prints what each of two launches gives: one kernel that translates, and one that cannot.
#include "check.h"

__global__ void plain(int* out) { *out = 1; }
__global__ void halting() { asm volatile("s_sethalt 0"); }

int main() {
  plain<<<1, 1>>>(device_zeros<int>(1));
  std::printf("plain %s\n", hipGetErrorName(hipGetLastError()));
  halting<<<1, 1>>>();
  std::printf("halting %s\n", hipGetErrorName(hipGetLastError()));
}

// Built with -mprintf-kind=buffered. Only a launch that comes to the `printf` fails.
#include "check.h"

__global__ void maybe_print(int* cell, bool prints) {
  if (prints) printf("%d\n", *cell);
  *cell = 7;
}

int main() {
  int* cell = device_zeros<int>(1);
  maybe_print<<<1, 1>>>(cell, false);
  EXPECT(download(cell, 1)[0] == 7);
  maybe_print<<<1, 1>>>(cell, true);
  EXPECT(hipDeviceSynchronize() == hipErrorLaunchFailure);
  std::fputs("as expected\n", stderr);
}

/* Host code in C, which any compiler can build. With an argument, it takes the kernel from that module. */
#include <hip/hip_bf16.h>
#include <hip/hip_complex.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#include <hip/hip_runtime.h>

#ifndef __HIPZE__
#error "these are not hipze's headers"
#endif

void launch_fill(int* cells);

int main(int count, char** words) {
  int* cells;
  int4 got;
  if (hipMalloc((void**)&cells, sizeof got)) return 1;
  if (count > 1) {
    hipModule_t module;
    hipFunction_t fill;
    void* arguments[] = {&cells};
    if (hipModuleLoad(&module, words[1]) || hipModuleGetFunction(&fill, module, "fill") ||
        hipModuleLaunchKernel(fill, 1, 1, 1, 4, 1, 1, 0, NULL, arguments, NULL))
      return 2;
  } else {
    launch_fill(cells);
  }
  if (hipMemcpy(&got, cells, sizeof got, hipMemcpyDeviceToHost)) return 3;
  return got.x == 100 && got.w == 109 && hipCimagf(hipConjf(make_hipComplex(1, 2))) == -2 ? 0 : 4;
}

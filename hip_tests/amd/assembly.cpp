// Runs both kernels of scale.co, which has a metadata note for each.
#include "check.h"

int main() {
  hipModule_t module;
  OK(hipModuleLoad(&module, "scale.co"));
  int* numbers = device_zeros<int>(32);
  OK(hipMemsetD32(numbers, 7, 32));
  for (const char* name : {"scale2", "scale3"}) {
    hipFunction_t kernel;
    void* arguments[] = {&numbers};
    OK(hipModuleGetFunction(&kernel, module, name));
    OK(hipModuleLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
  }
  EXPECT(download(numbers, 32) == std::vector<int>(32, 42));
}

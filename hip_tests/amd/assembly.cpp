// Runs the hand-written kernels of scale.co, which has a metadata note for each.
#include <numeric>

#include "check.h"

hipModule_t module;

void launch(const char* name, int* numbers) {
  hipFunction_t kernel;
  void* arguments[] = {&numbers};
  OK(hipModuleGetFunction(&kernel, module, name));
  OK(hipModuleLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
}

void scales(int* numbers) {
  OK(hipMemsetD32(numbers, 7, 32));
  launch("scale2", numbers);
  launch("scale3", numbers);
  EXPECT(download(numbers, 32) == std::vector<int>(32, 42));
}

void buffers(int* numbers) {
  std::vector<int> expected(128);
  std::iota(expected.begin(), expected.end(), 0);
  OK(hipMemcpy(numbers, expected.data(), 128 * sizeof(int), hipMemcpyDefault));
  launch("buffers", numbers);
  const auto word = [](int index) { return index < 16 ? index : 0; };
  for (int lane = 0; lane < 32; lane++) {
    expected[32 + lane] = word(lane + 3) + word(lane + 4) + word(lane + 5) + word(lane + 6);
    expected[64 + lane] = word(lane) << 16 | 5;
    expected[96 + lane] = word(lane) + 3;
  }
  expected[3] = 100;
  expected[15] = 77;
  EXPECT(download(numbers, 128) == expected);
}

int main() {
  OK(hipModuleLoad(&module, "scale.co"));
  int* numbers = device_zeros<int>(128);
  scales(numbers);
  buffers(numbers);

  // Only the ELF header of this one names the processor.
  OK(hipModuleLoad(&module, "untargeted.co"));
  OK(hipMemsetD32(numbers, 7, 32));
  launch("scale3", numbers);
  EXPECT(download(numbers, 32) == std::vector<int>(32, 21));
}

// Runs the hand-written kernels for waves of 64.
#include <numeric>

#include "check.h"

constexpr int WORDS = 3 * 64;

// What a kernel leaves of these numbers.
std::vector<int> run(const char* file, const char* name, const std::vector<int>& given = std::vector<int>(WORDS)) {
  hipModule_t module;
  hipFunction_t kernel;
  int* numbers = device_zeros<int>(WORDS);
  void* arguments[] = {&numbers};
  OK(hipMemcpy(numbers, given.data(), WORDS * sizeof(int), hipMemcpyDefault));
  OK(hipModuleLoad(&module, file));
  OK(hipModuleGetFunction(&kernel, module, name));
  OK(hipModuleLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr));
  return download(numbers, WORDS);
}

void loads_into_shared_memory() {
  std::vector<int> given(WORDS);
  std::iota(given.begin(), given.end(), 0x160);
  std::vector<int> expected = given;
  for (int lane = 0; lane < 64; lane++) {
    expected[64 + lane] = lane == 33 ? -5 : static_cast<signed char>(given[63 - lane]);
    expected[128 + lane] = lane + 3 < 40 ? given[lane + 3] : 0;
  }
  EXPECT(run("gfx90a.co", "to_shared_gfx90a", given) == expected);
  EXPECT(run("gfx942.co", "to_shared_gfx942", given) == expected);
}

bool writes_sevens(const char* name) {
  std::vector<int> words = run("gfx942.co", name);
  words.resize(64);
  return words == std::vector<int>(64, 7);
}

int main() {
  loads_into_shared_memory();
  EXPECT(writes_sevens("unset_condition"));
  EXPECT(writes_sevens("unset_stack"));
  EXPECT(writes_sevens("unset_array"));
  EXPECT(writes_sevens("unset_scalar"));
  EXPECT(writes_sevens("idle_lane"));
}

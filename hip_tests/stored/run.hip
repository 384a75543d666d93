// Runs a module that an earlier release's hipcc made of kernels.hip.
#include <unistd.h>

#include <string>

#include "check.h"

int main(int count, char** paths) {
  EXPECT(count == 2);
  hipModule_t module;
  OK(hipModuleLoad(&module, paths[1]));
  auto launch = [&](const char* name, dim3 block, unsigned shared, std::vector<void*> arguments) {
    hipFunction_t function;
    OK(hipModuleGetFunction(&function, module, name));
    OK(hipModuleLaunchKernel(function, 1, 1, 1, block.x, block.y, 1, shared, nullptr, arguments.data(), nullptr));
    return hipDeviceSynchronize();
  };
  hipDeviceptr_t scale;
  size_t bytes;
  OK(hipModuleGetGlobal(&scale, &bytes, module, "scale"));
  OK(hipMemsetD32(scale, 3, 1));
  char offset = 5;
  int* out = device_zeros<int>(64);
  OK(launch("direct", dim3(16, 4), 64 * sizeof(int), {&offset, &out}));
  const auto got = download(out, 64);
  for (int id = 0; id < 64; id++) EXPECT(got[id] == 3 * ((63 - id) ^ 1) + 25);

  FILE* captured = std::tmpfile();
  dup2(fileno(captured), STDOUT_FILENO);
  std::vector<int> large(600, 42);
  OK(launch("spilled", 1, 0, {large.data(), &out}));
  EXPECT(download(out, 1)[0] == 42);
  std::fflush(stdout);
  std::rewind(captured);
  char line[80];
  EXPECT(std::fgets(line, sizeof line, captured) && line == std::string("stored 42\n"));

  EXPECT(launch("trapping", 1, 0, {}) == hipErrorLaunchFailure);
}

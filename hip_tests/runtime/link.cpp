// Joining relocatable device code through the runtime's link functions.
#include <hip/hiprtc.h>

#include "cases.h"

static std::string bitcode_of(const char* source) {
  hiprtcProgram program;
  const char* option = "-fgpu-rdc";
  size_t size = 0;
  EXPECT(!hiprtcCreateProgram(&program, source, nullptr, 0, nullptr, nullptr) && !hiprtcCompileProgram(program, 1, &option));
  EXPECT(!hiprtcGetBitcodeSize(program, &size));
  std::string bitcode(size, 0);
  EXPECT(!hiprtcGetBitcode(program, bitcode.data()) && !hiprtcDestroyProgram(&program));
  return bitcode;
}

CASE(two_parts_become_one_module) {
  std::string caller = bitcode_of(R"(__device__ int answer(); extern "C" __global__ void ask(int* out) { *out = answer(); })");
  std::string callee = bitcode_of("__device__ int answer() { return 42; }");
  hipLinkState_t link;
  void* image;
  size_t size;
  OK(hipLinkCreate(0, nullptr, nullptr, &link));
  OK(hipLinkAddData(link, hipJitInputLLVMBitcode, caller.data(), caller.size(), "caller", 0, nullptr, nullptr));
  FAILS(hipLinkComplete(link, &image, &size), hipErrorInvalidImage);
  OK(hipLinkAddData(link, hipJitInputLLVMBitcode, callee.data(), callee.size(), "callee", 0, nullptr, nullptr));
  OK(hipLinkComplete(link, &image, &size));

  hipModule_t module;
  hipFunction_t ask;
  int* out = device_zeros<int>(1);
  void* arguments[] = {&out};
  OK(hipModuleLoadData(&module, image));
  OK(hipLinkDestroy(link));
  OK(hipModuleGetFunction(&ask, module, "ask"));
  OK(hipModuleLaunchKernel(ask, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  EXPECT(download(out, 1)[0] == 42);
}

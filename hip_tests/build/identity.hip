// A library for `identity.sh`. It gives its generation if host and device agree on that, or else minus the error.
#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>

#include <cstdio>
#include <cstring>
#include <string>

static __global__ void generation(int* out) {
#if defined(__gfx1010__)
  *out = 1010;
#elif defined(__gfx1030__)
  *out = 1030;
#else
  *out = 900;
#endif
}

extern "C" int NAME() {
  hipDeviceProp_t device;
  int minor, major, *built;
  char name[16];
  if (hipGetDeviceProperties(&device, 0) || hipDeviceComputeCapability(&major, &minor, 0)) return 0;
  if (hipDeviceGetAttribute(&minor, hipDeviceAttributeComputeCapabilityMinor, 0) || hipHostMalloc(&built, 4)) return 0;
  generation<<<1, 1>>>(built);
  if (const hipError_t error = hipGetLastError()) return -error;
  std::snprintf(name, sizeof name, "gfx%d%d", major, minor);
  const bool is_named = std::strncmp(device.gcnArchName, name, std::strlen(name)) == 0;
  return hipDeviceSynchronize() == hipSuccess && is_named && *built == 100 * major + 10 * minor ? *built : 0;
}

static int compiles_as_gfx90a(int count, const char** options) {
  hiprtcProgram program;
  if (hiprtcCreateProgram(&program, "#ifndef __gfx90a__\n#error\n#endif\n", "empty.hip", 0, nullptr, nullptr)) return -1;
  return hiprtcCompileProgram(program, count, options) == HIPRTC_SUCCESS;
}

// Whether hipRTC compiles as gfx90a when it is not told to, and when it is.
extern "C" __attribute__((weak)) int compiles_as_90a() { return compiles_as_gfx90a(0, nullptr); }
extern "C" __attribute__((weak)) int obeys_90a() {
  const char* option = "--gpu-architecture=gfx90a";
  return compiles_as_gfx90a(1, &option);
}

// Whether code that hipRTC compiles for the device's name has warps of 64.
extern "C" __attribute__((weak)) int keeps_warps_of_64() {
  hipDeviceProp_t device;
  hiprtcProgram program;
  if (hipGetDeviceProperties(&device, 0)) return -1;
  if (hiprtcCreateProgram(&program, "static_assert(warpSize == 64);", "size.hip", 0, nullptr, nullptr)) return -1;
  const std::string option = std::string("--offload-arch=") + device.gcnArchName;
  const char* text = option.c_str();
  return hiprtcCompileProgram(program, 1, &text) == HIPRTC_SUCCESS;
}

// AMD's launches that record events around a kernel.
#pragma once

#include <hip/detail/hide_macros.h>

#include <hip/hip_runtime.h>

#ifdef __cplusplus
extern "C++" {
namespace __hipze {
// Takes the kernel's own parameter types, so that the arguments are converted as in a call.
template <class... Parameters> struct EventLaunch {
  static void run(const void* kernel, dim3 grid, dim3 block, uint32_t shared_bytes, hipStream_t stream,
                  hipEvent_t start, hipEvent_t stop, uint32_t flags, Parameters... arguments) {
    void* addresses[] = {(void*)__builtin_addressof(arguments)..., nullptr};
    (void)hipExtLaunchKernel(kernel, grid, block, addresses, shared_bytes, stream, start, stop, int(flags));
  }
};
}  // namespace __hipze

template <class... Parameters, class... Arguments>
inline void hipExtLaunchKernelGGL(void (*kernel)(Parameters...), const dim3& grid, const dim3& block,
                                  uint32_t shared_bytes, hipStream_t stream, hipEvent_t start, hipEvent_t stop,
                                  uint32_t flags, Arguments... arguments) {
  __hipze::EventLaunch<Parameters...>::run((const void*)kernel, grid, block, shared_bytes, stream, start, stop, flags,
                                           arguments...);
}

// A kernel that is a template or overloaded is chosen by the arguments' types.
template <class... Arguments, class Kernel = void (*)(Arguments...)>
inline void hipExtLaunchKernelGGL(Kernel kernel, const dim3& grid, const dim3& block, uint32_t shared_bytes,
                                  hipStream_t stream, hipEvent_t start, hipEvent_t stop, uint32_t flags,
                                  Arguments... arguments) {
  __hipze::EventLaunch<Arguments...>::run((const void*)kernel, grid, block, shared_bytes, stream, start, stop, flags,
                                          arguments...);
}
}
#endif

#include <hip/detail/restore_macros.h>

// Device code that ends in a fault. Each runs in a process of its own, because the error stays.
#include <hip/hip_cooperative_groups.h>
#include <sys/wait.h>
#include <unistd.h>

#include <string>

#include "harness.h"

// Gives what the process wrote, on both streams.
template <class Function> std::string output_of(hipError_t expected, Function function) {
  FILE* log = std::tmpfile();
  const pid_t child = fork();
  if (child == 0) {
    dup2(fileno(log), STDOUT_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    evaluate<<<1, 64>>>(device_zeros<int>(64), function);
    const hipError_t error = hipDeviceSynchronize();
    std::fflush(stdout);
    std::_Exit(error == expected ? 0 : 1);
  }
  int status;
  EXPECT(waitpid(child, &status, 0) == child);
  std::string text(4096, 0);
  text.resize(pread(fileno(log), text.data(), text.size(), 0));
  std::cout << text;
  EXPECT(status == 0);
  return text;
}

bool has(const std::string& text, const std::string& part) { return text.find(part) != text.npos; }

// To the runtime, an assertion in machine code is a message and a trap.
#ifdef AMD_COMPILER
constexpr hipError_t assertion_error = hipErrorLaunchFailure;
#else
constexpr hipError_t assertion_error = hipErrorAssert;
#endif

CASE(assertion) {
  const std::string text = output_of(assertion_error, [] __device__(int id) {
    assert(id != 40);
    __syncthreads();
    return 0;
  });
  EXPECT(has(text, "faults.hip:") && has(text, "Device-side assertion `id != 40' failed."));
}

__device__ __noinline__ int checked(int id) {
  if (id == 3) __builtin_trap();
  return id;
}

#ifndef AMD_COMPILER  // Its `free` has no such check.
CASE(second_free) {
  output_of(hipErrorLaunchFailure, [] __device__(int id) {
    void* volatile block = id == 0 ? malloc(40) : nullptr;
    free(block), free(block);
    return 0;
  });
}
#endif

CASE(trap_in_a_callee) { output_of(hipErrorLaunchFailure, [] __device__(int id) { return checked(id); }); }

__device__ int endless(int n) { return n < 0 ? 0 : opaque(endless(n + 1)) + n; }

CASE(stack_overflow) {
  EXPECT(has(output_of(hipErrorLaunchFailure, [] __device__(int id) { return endless(id); }), "HIPZE_STACK_BYTES"));
}

CASE(bad_function_pointer) {
  output_of(hipErrorLaunchFailure, [] __device__(int id) { return opaque(id ? checked : nullptr)(0); });
}

#ifndef AMD_COMPILER  // Its code has no such check.
CASE(grid_sync_in_a_plain_launch) {
  const auto sync = [] __device__(int) { return cooperative_groups::this_grid().sync(), 0; };
  EXPECT(has(output_of(hipErrorLaunchFailure, sync), "ooperative"));
}
#endif

#ifndef AMD_COMPILER  // It passes a string only for a constant format.
CASE(printf_conversions) {
  const std::string text = output_of(hipSuccess, [] __device__(int id) {
    const char unterminated[] = {'a', 'b', 'c', char('d' + id)};
    const char* format = opaque("[%5.1f%% %*d %.*s %.3s %c %lld %#x %s]\n");
    return id ? 0 : printf(format, 2.25f, 4, -7, 2, unterminated, unterminated, 'z', 1ll << 40, 255, "twelve bytes");
  });
  EXPECT(has(text, "[  2.2%   -7 ab abc z 1099511627776 0xff twelve bytes]\n"));
}
#endif

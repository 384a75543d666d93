// Machine code that needs more stack than it states. Each kernel is right with a small count, and the one that the
// argument names must end with an overflow for a large one.
#include <map>

#include "check.h"

#define CALLED __device__ __attribute__((noinline))
#define NUMBERS(name, count) volatile int* name = (int*)__builtin_alloca((count) * sizeof(int))

__device__ void fill(volatile int* numbers, int count, int factor) {
  for (int i = 0; i < count; i++) numbers[i] = factor * i;
}

// It is not volatile, and so is reached by the instructions for private memory in place of flat ones.
template <int size> CALLED int from_frame(int index) {
  int frame[size];
  for (int i = 0; i < size; i++) frame[i] = 100 * i;
  return frame[index % size];
}

CALLED int last_of(int count) {
  NUMBERS(numbers, count);
  fill(numbers, count, 1);
  return numbers[count - 1];
}
__global__ void one_alloca(int* out, int count) { *out = last_of(count); }

// clang leaves a wide gap after an `alloca`.
__global__ void two_allocas(int* out, int count) {
  NUMBERS(first, count);
  NUMBERS(second, count);
  fill(first, count, 1);
  fill(second, count, 100);
  *out = first[count - 1] + second[count - 1];
}

__global__ void alloca_and_call(int* out, int count) {
  NUMBERS(numbers, count);
  fill(numbers, count, 1);
  *out = from_frame<100>(count - 1) + numbers[count - 1];
}

__global__ void pointer(int* out, int count) {
  int (*volatile function)(int) = count > 100 ? from_frame<5000> : from_frame<100>;
  *out = function(count - 1) + count - 1;
}

// The code object states only the frame of the first.
CALLED int with_large_frame(int depth);
CALLED int with_small_frame(int depth) { return depth ? with_large_frame(depth - 1) ^ depth : 404; }
CALLED int with_large_frame(int depth) {
  volatile int frame[1500];
  fill(frame, 1500, 1);
  return (depth ? with_small_frame(depth - 1) : 0) + frame[1499];
}
__global__ void mutual_recursion(int* out, int count) { *out = with_small_frame(count / 100); }

int main(int, char** arguments) {
  const std::map<std::string, void (*)(int*, int)> kernels = {{"two_allocas", two_allocas},
                                                              {"alloca_and_call", alloca_and_call},
                                                              {"pointer", pointer},
                                                              {"mutual_recursion", mutual_recursion}};
  const auto kernel = kernels.at(arguments[1]);
  int* out = device_zeros<int>(1);
  one_alloca<<<1, 1>>>(out, 500);
  EXPECT(download(out, 1)[0] == 499);
  kernel<<<1, 1>>>(out, 5);
  EXPECT(download(out, 1)[0] == 404);
  kernel<<<1, 1>>>(out, 300);
  EXPECT(hipDeviceSynchronize() == hipErrorLaunchFailure);
}

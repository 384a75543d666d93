// What check.sh looks for. The argument names a mistake, and a comment marks the line that makes it.
#include <cstring>
#include <string>

#include "check.h"

__global__ void poke(int* values, long index) {
  if (threadIdx.x == 5 && threadIdx.y == 1 && blockIdx.x == 2) values[index] = 1;  // poke
}

__device__ __noinline__ int peek(const int* values, long index) {
  return values[index];  // peek
}

__global__ void add(int* values, int* sum, long count) {
  long index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) atomicAdd(sum, peek(values, index));  // add
}

__global__ void arrays(int* out, int shared_index, int dynamic_index, int private_index) {
  __shared__ int fixed[64], neighbour[64];
  extern __shared__ int dynamic[];
  int own[16];
  for (int index = 0; index < 16; index++) own[index] = out[index];
  fixed[threadIdx.x] = neighbour[threadIdx.x] = dynamic[threadIdx.x] = threadIdx.x;
  __syncthreads();
  int sum = fixed[shared_index];  // fixed
  sum += dynamic[dynamic_index];  // dynamic
  sum += own[private_index];      // own
  out[16 + threadIdx.x] = sum + neighbour[63 - threadIdx.x];
}

__device__ int table[4] = {1, 2, 3, 4};

__global__ void everything_else(const long* registered, int* managed) {
  int* scratch = static_cast<int*>(malloc(4));
  *scratch = table[threadIdx.x] + int(sinf(*managed));
  long word;
  memcpy(&word, reinterpret_cast<const char*>(registered) + 4, 8);
  if (__shfl_xor(*scratch, 1) == 4) printf("%s %ld\n", "sound", word);
  free(scratch);
}

int main(int, char** words) {
  const std::string mistake = words[1];
  auto is = [&](const char* name) { return mistake == name; };
  int *values = device_zeros<int>(100), *sum = device_zeros<int>(1), *target = values;
  std::vector<int> pageable(100);
  if (is("freed")) {
    OK(hipFree(values));
    values = device_zeros<int>(100);
  }
  if (is("freed_in_order") || is("pool")) OK(hipMallocAsync(&target, 400, 0));
  if (is("freed_in_order")) OK(hipFreeAsync(target, 0));
  if (is("pinned")) OK(hipHostMalloc(&target, 400));
  if (is("host")) target = pageable.data();
  if (is("null")) target = nullptr;

  poke<<<3, dim3(8, 2)>>>(target, is("past") || is("pool") || is("pinned") ? 100 : is("before") ? -1 : 99);
  add<<<2, 64>>>(values, sum + is("atomic"), is("read") ? 101 : 100);
  arrays<<<1, 64, 256>>>(values, is("fixed") ? 64 : 63, is("dynamic") ? 64 : 63, is("own") ? 16 : 15);
  if (!is("none")) return hipDeviceSynchronize() == hipErrorIllegalAddress ? 0 : 2;
  EXPECT(download(sum, 1)[0] == 1 && download(values, 100)[16] == 63 + 63 + 63);

  // The word lies across two pages, which are registered apart.
  char* pages = static_cast<char*>(std::aligned_alloc(4096, 8192));
  std::memset(pages, 0, 8192);
  int* managed;
  OK(hipHostRegister(pages + 8, 8000, 0));
  OK(hipMallocManaged(&managed, 4));
  *managed = 0;
  everything_else<<<1, 4>>>(reinterpret_cast<long*>(pages + 4088), managed);
  OK(hipDeviceSynchronize());
}

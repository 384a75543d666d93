// AMD's own `malloc`, which asks its host for slabs and for large blocks.
#include <unistd.h>

#include <cstring>

#include "check.h"

constexpr int threads = 256;

// Every class of size, and blocks past the largest.
__host__ __device__ int words_of(int id) { return 1 + id * id / 32; }

__global__ void make(int** slots, size_t extra) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  int* const block = slots[id] = (int*)malloc(4 * words_of(id) + extra);
  for (int i = 0; block && i < words_of(id); i++) block[i] = id;
}

__global__ void take(int** slots, int* sums) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  sums[id] = slots[id] ? 0 : -1;
  for (int i = 0; slots[id] && i < words_of(id); i++) sums[id] += slots[id][i];
  delete[] slots[id];
}

int main() {
  int **slots = device_zeros<int*>(threads), *sums = device_zeros<int>(threads);
  const auto round = [&](size_t extra) {
    make<<<threads / 64, 64>>>(slots, extra);
    take<<<threads / 64, 64>>>(slots, sums);
    return download(sums, threads);
  };
  // Together the rounds take more than the heap has, so what is freed must serve again.
  for (int count = 0; count < 40; count++) {
    const auto got = round(count ? 128 << 10 : 0);
    for (int id = 0; id < threads; id++) EXPECT(got[id] == id * words_of(id));
  }

  FILE* const messages = std::tmpfile();
  const int old_stderr = dup(2);
  dup2(fileno(messages), 2);
  const auto first = round(size_t(1) << 40), second = round(size_t(1) << 40);
  dup2(old_stderr, 2);
  EXPECT(first == std::vector<int>(threads, -1) && second == first);
  char line[400];
  std::rewind(messages);
  EXPECT(std::fgets(line, sizeof line, messages) && std::strstr(line, "raise hipLimitMallocHeapSize"));
  EXPECT(!std::fgets(line, sizeof line, messages));
}

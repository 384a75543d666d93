// Machine code hands a `printf` over in pieces, which may be many, and those of other threads come in between.
#include <algorithm>
#include <sstream>

#include "amd/printed.h"

constexpr int threads = 70, longest = 9000;

// One call serves all, as each takes seconds to compile.
__global__ void say(int* lengths, const char* text) {
  lengths[threadIdx.x] = printf("%s%.3s|%5d%%" SEVENTY(CONVERSION) "\n", text + threadIdx.x * 128, text, int(threadIdx.x) SEVENTY(ARGUMENT));
}

int main() {
  char* text = device_zeros<char>(longest + 1);
  int* lengths = device_zeros<int>(threads);
  OK(hipMemset(text, 'x', longest));
  std::istringstream printed(captured(stdout, [&] {
    say<<<1, threads>>>(lengths, text);
    OK(hipDeviceSynchronize());
  }));
  std::vector<std::string> lines;
  for (std::string line; std::getline(printed, line);) lines.push_back(line);
  std::sort(lines.begin(), lines.end(), [](auto& a, auto& b) { return a.size() > b.size(); });
  EXPECT(lines.size() == threads);
  const auto got = download(lengths, threads);
  for (int id = 0; id < threads; id++) {
    char middle[16];
    std::snprintf(middle, sizeof middle, "|%5d%%", id);
    EXPECT(lines[id] == std::string(longest - 128 * id + 3, 'x') + middle + std::string(70, '1'));
    EXPECT(got[id] == int(lines[id].size()) + 1);
  }
}

// Device clocks. They have a file of their own because older SPIR-V tools refuse any module that reads one.
#include "harness.h"

CASE(clocks_advance) {
  const auto waited = on_device(1, 1, [] __device__(int) {
    const long long start = wall_clock64(), ticks = clock64();
    while (wall_clock64() < start + 1000) {
    }
    return clock64() - ticks;
  });
  EXPECT(waited[0] > 0);
}

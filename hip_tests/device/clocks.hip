// Device clocks. They have a file of their own because older SPIR-V tools refuse any module that reads one.
#include "harness.h"

// AMD's compiler repeats the load, as it moves none past a reading of the clock.
CASE(a_wait_that_reads_the_clock_ends) {
  int* flag = device_zeros<int>(1);
  const auto got = on_device(1, 2 * WARP_SIZE, [=] __device__(int id) {
    if (id >= WARP_SIZE) return atomicExch(flag, 1), 1;
    while (!*flag)
      for (const long start = clock64(); clock64() - start < 100;) {}
    return *flag;
  });
  expect_each(got, [](int) { return 1; });
}

// The wall clock is read on both sides of each reading of the cycles, so the bounds hold however the thread is delayed.
CASE(cycles_pass_at_the_clock_rate) {
  if (is_gfx11_machine_code()) return void(std::puts("skipped: the cycle counter of gfx11 has 20 bits"));
  int khz;
  OK(hipDeviceGetAttribute(&khz, hipDeviceAttributeClockRate, 0));
  const long3 spans = on_device<long3>(1, 1, [] __device__(int) {
    const long before = wall_clock64(), start = clock64(), first = wall_clock64();
    long last;
    while ((last = wall_clock64()) < first + 1000000) {
    }
    const long cycles = clock64() - start;
    return long3(last - first, cycles, wall_clock64() - before);
  })[0];
  EXPECT(spans.x * khz / 1000000 <= spans.y + 1 && spans.y - 1 <= spans.z * khz / 1000000);
}

// The program of `hipze selftest`. Without arguments it lists its checks. Given a check's name and the least number of
// devices that it should find, it runs that check.
#include "basics.h"
#include "probes.h"

int main(int argc, char** argv) {
  if (argc == 3) expected_devices = std::atoi(argv[2]);
  const struct { const char* name; void (*run)(); } checks[] = {
      {"copies and fills", copies_and_fills},
      {"pinned memory", pinned_memory},
      {"managed memory", managed_memory},
      {"registered memory", registered_memory},
      {"arguments, variables", arguments_and_variables},
      {"shared memory", shared_memory},
      {"warps", warps},
      {"atomics", atomics},
      {"float maths", maths<float>},
      {"double maths", maths<double>},
      {"printf", printing},
      {"stream order", stream_order},
      {"host functions", host_functions},
      {"event times", event_times},
      {"overhead", overhead},

      {"every device", every_device},
      {"return before a barrier", return_before_barrier},
      {"poll of host memory", poll_of_host_memory},
      {"poll of another block", poll_of_another_block},
      {"printf past its buffer", printing_past_buffer},
      {"swapped pointers", swapped_pointers},
      {"shuffled pointer", shuffled_pointer},
      {"system atomic, device memory", system_atomic_on_device_memory},
      {"event wait, later work", event_wait_with_later_work},
      {"host function, busy stream", host_function_on_busy_stream},
      {"host function, managed memory", host_function_on_managed_memory},
      {"host function, other stream", host_function_beside_other_stream},
      {"value wait, later write", value_wait_before_write},
      {"small copies, busy stream", small_copies<Busy>},
      {"small copies, host function", small_copies<Held>},
      {"fills during a wait", fills_during_wait},
      {"kernel clock", kernel_clock},
      {"memory mapped twice", memory_mapped_twice},
      {"many registers", many_registers},
      {"lists and engines", lists_and_engines},
  };
  for (const auto& check : checks) {
    if (argc == 1) std::puts(check.name);
    else if (std::strcmp(argv[1], check.name) == 0) return check.run(), 0;
  }
  return argc != 1;
}

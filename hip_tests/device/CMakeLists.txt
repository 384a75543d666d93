# The device language. Unoptimised code takes other paths through the compiler, so the C++ is built both ways.
foreach(name atomics clocks faults lanes language maths printf small_types textures warps)
  add_hip_test(device.${name} ${name}.hip -UNDEBUG)
endforeach()
add_hip_test(device.language.O0 language.hip -O0)
add_hip_test(device.printf.buffered printf.hip -mprintf-kind=buffered -DBUFFERED)

add_hip_test(device.rocprim rocprim.hip)
add_hip_test(device.rtc rtc.cpp)
target_link_libraries(device.rtc PRIVATE hiprtc)
set_tests_properties(device.rtc PROPERTIES LABELS needs-toolchain)

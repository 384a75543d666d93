# The device language. Unoptimised code takes other paths through the compiler, so most of it is built both ways.
foreach(name atomics clocks faults lanes language maths small_types warps)
  add_hip_test(device.${name} ${name}.hip -UNDEBUG)
endforeach()
foreach(name language warps)
  add_hip_test(device.${name}.O0 ${name}.hip -O0)
endforeach()

add_hip_test(device.rocprim rocprim.hip)
add_hip_test(device.rtc rtc.cpp)
target_link_libraries(device.rtc PRIVATE hiprtc)

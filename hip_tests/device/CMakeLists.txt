# The device language. Unoptimised code takes other paths through the compiler, so the C++ is built both ways.
foreach(name atomics clocks faults lanes language maths small_types textures warps)
  add_hip_test(device.${name} ${name}.hip -UNDEBUG)
endforeach()
add_hip_test(device.language.O0 language.hip -O0)

add_hip_test(device.rocprim rocprim.hip)
add_hip_test(device.rtc rtc.cpp)
target_link_libraries(device.rtc PRIVATE hiprtc)

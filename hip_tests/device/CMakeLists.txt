# The device language. Unoptimised code takes other paths through the compiler, so the C++ is built both ways.
foreach(name atomics clocks faults headers lanes language lock_step maths printf small_types textures warps)
  add_hip_test(device.${name} ${name}.hip -UNDEBUG)
endforeach()
add_hip_test(device.dialect dialect.hip -DARCHITECTURE=gfx1030)
add_hip_test(device.dialect.gfx1101 dialect.hip --offload-arch=gfx90a,gfx1101 -DARCHITECTURE=gfx1101 -DHAS_WMMA)
add_hip_test(device.lock_step.O0 lock_step.hip -O0)
add_hip_test(device.subnormals subnormals.hip -fgpu-flush-denormals-to-zero -DFLUSHES=true)
add_hip_test(device.subnormals.kept subnormals.hip -fgpu-flush-denormals-to-zero -fno-gpu-flush-denormals-to-zero
             -DFLUSHES=false)
add_hip_test(device.entry_points entry_points.hip -fgpu-rdc)
target_link_options(device.entry_points PRIVATE -fgpu-rdc)
add_hip_test(device.language.O0 language.hip -O0)
add_hip_test(device.printf.buffered printf.hip -mprintf-kind=buffered -DBUFFERED)

add_hip_test(device.rocprim rocprim.hip)
add_hip_test(device.rtc rtc.cpp)
target_link_libraries(device.rtc PRIVATE hiprtc)
set_tests_properties(device.rtc PROPERTIES LABELS needs-toolchain)

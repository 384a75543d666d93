# Random kernels against the host. sweep.sh runs many more.
add_executable(random.generate generate.cpp)
target_compile_options(random.generate PRIVATE -x c++ -O0)
foreach(kind threads warps)
  add_custom_command(OUTPUT ${kind}.hip COMMAND random.generate ${kind} 0 24 > ${kind}.hip DEPENDS random.generate)
  add_custom_target(random.${kind} DEPENDS ${kind}.hip)
  foreach(level O0 O3)
    add_hip_test(random.${kind}.${level} "${CMAKE_CURRENT_BINARY_DIR}/${kind}.hip" -${level} "SHELL:-Xarch_host -O0" -w)
    add_dependencies(random.${kind}.${level} random.${kind})
  endforeach()
endforeach()

# The generator's model is built for one size of warps.
add_executable(random.generate64 generate.cpp)
target_compile_options(random.generate64 PRIVATE -x c++ -O0 -DWARP_SIZE=64)
add_custom_command(OUTPUT warps64.hip COMMAND random.generate64 warps 0 8 > warps64.hip DEPENDS random.generate64)
add_custom_target(random.warps64 DEPENDS warps64.hip)
add_hip_test(random.warps64.O3 "${CMAKE_CURRENT_BINARY_DIR}/warps64.hip" -O3 "SHELL:-Xarch_host -O0" -w --offload-arch=gfx942
             -DWARP_SIZE=64)
add_dependencies(random.warps64.O3 random.warps64)

# Random kernels against the host. sweep.sh runs many more.
add_executable(random.generate generate.cpp)
target_compile_options(random.generate PRIVATE -x c++ -O0)
add_custom_command(OUTPUT kernels.hip COMMAND random.generate 0 24 > kernels.hip DEPENDS random.generate)
add_custom_target(random.kernels DEPENDS kernels.hip)
foreach(level O0 O3)
  add_hip_test(random.${level} "${CMAKE_CURRENT_BINARY_DIR}/kernels.hip" -${level} -w)
  add_dependencies(random.${level} random.kernels)
endforeach()

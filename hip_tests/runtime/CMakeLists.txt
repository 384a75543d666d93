# The host API. Each program runs all of its cases, or those named on its command line.
foreach(stem batches blocking copies devices errors graphs habits interop launches lifetimes memory modules random_order
             several_devices sharing streams teardown textures)
  add_hip_test(runtime.${stem} ${stem}.hip)
endforeach()
add_hip_test(runtime.refusals refusals.cpp -O0)
add_hip_test(runtime.link link.cpp)
set_tests_properties(runtime.link PROPERTIES LABELS needs-toolchain)
add_hip_test(runtime.per_thread per_thread.hip -fgpu-default-stream=per-thread)

# Two more kinds of driver: one whose lists share an engine, and one with counter-based events only in pools.
set(bundled env -u ZE_ENABLE_ALT_DRIVERS HIPZE_DEVICE=cpu HIPZE_DRIVER_STRICT=1)
add_test(NAME runtime.random_order.one_engine COMMAND ${bundled} HIPZE_DRIVER_FIFO=1 ./runtime.random_order 50)
add_test(NAME runtime.random_order.api_1_12 COMMAND ${bundled} HIPZE_DRIVER_API=1.12 ./runtime.random_order 50)

set(kernels "${CMAKE_CURRENT_BINARY_DIR}/kernels.co")
add_custom_command(OUTPUT "${kernels}" DEPENDS parts/kernels.hip "${HIPZE_PREFIX}/lib/hipze/hipze-compile"
  COMMAND "${CMAKE_CXX_COMPILER}" --genco -O2 "${CMAKE_CURRENT_SOURCE_DIR}/parts/kernels.hip" -o "${kernels}")
add_custom_target(runtime.kernels DEPENDS "${kernels}")
add_dependencies(runtime.launches runtime.kernels)
add_dependencies(runtime.modules runtime.kernels)
add_dependencies(runtime.textures runtime.kernels)

set_source_files_properties(parts/plugin.hip PROPERTIES LANGUAGE CXX)
add_library(plugin MODULE parts/plugin.hip)
target_compile_options(plugin PRIVATE -x hip -O2)
add_dependencies(runtime.teardown plugin)

add_test(NAME runtime.amd_host COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/amd_host.sh" "${HIPZE_PREFIX}")
set_tests_properties(runtime.amd_host PROPERTIES SKIP_RETURN_CODE 77 LABELS needs-toolchain)
# Its bounds allow for one time slice of lag, and a busy neighbour would add more.
set_tests_properties(runtime.lifetimes PROPERTIES RUN_SERIAL TRUE)

# Debian 12's loader is older than the bundled driver, as it is older than a current driver of Intel's.
foreach(stem graphs sharing streams)
  add_test(NAME runtime.old_loader.${stem}
           COMMAND env -u LD_LIBRARY_PATH -u HIPZE_DRIVER_API -u ZE_ENABLE_VALIDATION_LAYER
                   "ZE_ENABLE_ALT_DRIVERS=${HIPZE_PREFIX}/lib/hipze/libze_hipze.so" ./runtime.${stem})
  set_tests_properties(runtime.old_loader.${stem} PROPERTIES LABELS needs-toolchain)
endforeach()

add_hip_test(runtime.large_launches large_launches.hip)
add_hip_test(runtime.compiler_process compiler_process.cpp)
target_link_libraries(runtime.compiler_process PRIVATE hiprtc)
set_tests_properties(runtime.compiler_process PROPERTIES LABELS needs-toolchain)

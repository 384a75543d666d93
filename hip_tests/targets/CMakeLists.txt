# The samples, the cases and the device language for each of HIPZE_TEST_TARGETS: from our hipcc, and as machine code from
# clang with the headers of the ROCm 6 in HIPZE_TEST_ROCM.
string(REPLACE "," ";" targets "$ENV{HIPZE_TEST_TARGETS}")
set(AMD_HIP "$ENV{HIPZE_TEST_ROCM}")
if(targets AND NOT EXISTS "${AMD_HIP}/include/hip/hip_runtime.h")
  message(FATAL_ERROR "HIPZE_TEST_TARGETS needs HIPZE_TEST_ROCM, a prefix with AMD's headers of HIP 6")
endif()
file(GLOB for_both ../cases/*.hip ../../samples/*.hip)
foreach(name atomics clocks faults lanes language large_kernels lock_step maths matrices printf small_types warps)
  list(APPEND for_both ../device/${name}.hip)
endforeach()
# One needs a header that only hipze has. The other samples textures, which machine code cannot.
list(FILTER for_both EXCLUDE REGEX native_task)
set(for_hipcc ../../samples/native_task.hip ../device/textures.hip)

set(COMPILER "${NEW_CLANG}" -x hip --rocm-path=/usr -isystem "${AMD_HIP}/include" -no-hip-rt
             "--rocm-device-lib-path=${AMD_DEVICE_LIBRARIES}" -include "${PROJECT_SOURCE_DIR}/amd/new_clang.h"
             -DAMD_COMPILER -DHIP_ENABLE_WARP_SYNC_BUILTINS)
foreach(target IN LISTS targets)
  set(flags --offload-arch=${target})
  if(target MATCHES ^gfx9)
    list(APPEND flags -DWARP_SIZE=64)
  endif()
  foreach(source IN LISTS for_both for_hipcc)
    get_filename_component(stem "${source}" NAME_WE)
    set(name targets.${target}.${stem})
    add_hip_test(${name} "${source}" ${flags})
    if(source IN_LIST for_both)
      add_amd_program(${name}.amd "${source}" -O2 ${flags} -x none "${HIPZE_PREFIX}/lib/libamdhip64.so.6"
                      "-Wl,-rpath,${HIPZE_PREFIX}/lib")
      add_test(NAME ${name}.amd COMMAND ./${name}.amd)
      set_tests_properties(${name}.amd PROPERTIES SKIP_RETURN_CODE 77)
    endif()
  endforeach()
endforeach()

# Programs that AMD's own toolchain builds, against AMD's headers and library, run with ours preloaded.
find_program(AMD_HIPCC hipcc PATHS /usr/bin /opt/rocm/bin NO_DEFAULT_PATH)
find_library(ROCRAND rocrand)
find_library(ROCSPARSE rocsparse)

function(skip name reason)
  add_test(NAME ${name} COMMAND sh -c "echo '${reason}'; exit 77")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

if(NOT AMD_HIPCC)
  skip(amd.all "the hipcc package is not installed")
  return()
endif()

function(add_amd_program name source)
  get_filename_component(source "${source}" ABSOLUTE)
  add_custom_command(OUTPUT ${name} DEPENDS "${source}" VERBATIM
                     COMMAND "${AMD_HIPCC}" -std=c++17 -w "-I${PROJECT_SOURCE_DIR}" "${source}" -o ${name} -lpthread ${ARGN})
  add_custom_target(build.${name} ALL DEPENDS ${name})
endfunction()

# add_amd_test(name source [compiler flags...])
function(add_amd_test name source)
  add_amd_program(${name} "${source}" --offload-arch=gfx1030 ${ARGN})
  add_test(NAME ${name} COMMAND env "LD_PRELOAD=${HIPZE_PREFIX}/lib/libamdhip64.so.5" ./${name})
endfunction()

# The case shuffle_width is left out: AMD's 5.2 header does not wrap the source lane, so its binary is wrong anywhere.
foreach(case awkward_types divergence struct_arguments)
  add_amd_test(amd.${case}.O0 ../cases/${case}.hip -O0)
endforeach()
add_amd_test(amd.printf_lines ../cases/printf_lines.hip -O3)
add_amd_test(amd.language language.hip -O3)

if(ROCRAND)
  add_amd_test(amd.rocrand rocrand.cpp -O2 -lrocrand)
else()
  skip(amd.rocrand "librocrand-dev is not installed")
endif()
if(ROCSPARSE)
  add_amd_test(amd.rocsparse rocsparse.cpp -O2 -lrocsparse)
else()
  skip(amd.rocsparse "librocsparse-dev, which takes 1.3 GB, is not installed")
endif()

add_amd_program(amd.wave64 refused.hip -O2 --offload-arch=gfx90a --offload-arch=gfx906)
add_amd_program(amd.untranslatable refused.hip -O2 --offload-arch=gfx1030)
add_test(NAME amd.refusals COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/refusals.sh" "${HIPZE_PREFIX}/bin/hipze")
set_tests_properties(amd.refusals amd.rocrand amd.rocsparse PROPERTIES LABELS needs-toolchain)

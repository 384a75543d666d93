# find_package(hip): hip::host for code that calls the API, and hip::device for C++ sources that hold kernels.

get_filename_component(HIP_PACKAGE_PREFIX_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/hip-version.cmake")

set(HIP_COMPILER clang)
set(HIP_PLATFORM amd)
set(HIP_RUNTIME rocclr)
set(HIP_CLANG_ROOT "${HIP_PACKAGE_PREFIX_DIR}/llvm")
if(NOT DEFINED ROCM_PATH)
  set(ROCM_PATH "${HIP_PACKAGE_PREFIX_DIR}")
endif()
if(NOT HIP_CXX_COMPILER)
  set(HIP_CXX_COMPILER "${CMAKE_CXX_COMPILER}")
endif()

# AMDGPU_TARGETS is the older name of GPU_TARGETS. If only one is set, the other gets its value. They are not cached, since a
# cached copy would go stale when the user changes the other.
if(NOT GPU_TARGETS AND AMDGPU_TARGETS)
  set(GPU_TARGETS "${AMDGPU_TARGETS}")
elseif(NOT GPU_TARGETS)
  execute_process(COMMAND "${HIP_PACKAGE_PREFIX_DIR}/bin/rocm_agent_enumerator"
                  OUTPUT_VARIABLE GPU_TARGETS OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(REPLACE "\n" ";" GPU_TARGETS "${GPU_TARGETS}")
  list(REMOVE_DUPLICATES GPU_TARGETS)
endif()
if(NOT AMDGPU_TARGETS)
  set(AMDGPU_TARGETS "${GPU_TARGETS}")
endif()

foreach(_hip_name hip HIP)
  set(${_hip_name}_INCLUDE_DIR "${HIP_PACKAGE_PREFIX_DIR}/include")
  set(${_hip_name}_INCLUDE_DIRS "${HIP_PACKAGE_PREFIX_DIR}/include")
  set(${_hip_name}_LIB_INSTALL_DIR "${HIP_PACKAGE_PREFIX_DIR}/lib")
  set(${_hip_name}_BIN_INSTALL_DIR "${HIP_PACKAGE_PREFIX_DIR}/bin")
  set(${_hip_name}_HIPCC_EXECUTABLE "${HIP_PACKAGE_PREFIX_DIR}/bin/hipcc")
  set(${_hip_name}_HIPCONFIG_EXECUTABLE "${HIP_PACKAGE_PREFIX_DIR}/bin/hipconfig")
  set(${_hip_name}_LIBRARY hip::host hip::device)
  set(${_hip_name}_LIBRARIES hip::host hip::device)
endforeach()

if(TARGET hip::host)
  return()
endif()

add_library(hip::amdhip64 SHARED IMPORTED)
set_target_properties(hip::amdhip64 PROPERTIES
  IMPORTED_LOCATION "${HIP_PACKAGE_PREFIX_DIR}/lib/libamdhip64.so"
  IMPORTED_SONAME "libamdhip64.so.${HIP_VERSION_MAJOR}"
  INTERFACE_INCLUDE_DIRECTORIES "${HIP_INCLUDE_DIR}")

# AMD's package also defines these two targets and Threads::Threads, so projects link them with no find_package of their own.
# The two are empty here, since libamdhip64 needs neither library.
foreach(_hip_name amd_comgr hsa-runtime64::hsa-runtime64)
  if(NOT TARGET ${_hip_name})
    add_library(${_hip_name} INTERFACE IMPORTED)
  endif()
endforeach()
if(CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED)
  find_package(Threads QUIET)
endif()

add_library(hip::host INTERFACE IMPORTED)
set_target_properties(hip::host PROPERTIES
  INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1
  INTERFACE_LINK_LIBRARIES hip::amdhip64)

# Host code that converts _Float16 or __bf16 calls functions that not every libgcc has.
execute_process(COMMAND "${CMAKE_COMMAND}" -E env --unset=HIPCC_VERBOSE
                        "${HIP_HIPCC_EXECUTABLE}" --rtlib=compiler-rt -print-libgcc-file-name
                OUTPUT_VARIABLE CLANGRT_BUILTINS OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(EXISTS "${CLANGRT_BUILTINS}")
  set_property(TARGET hip::host APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${CLANGRT_BUILTINS}")
endif()

# Only hipze's compiler can build kernels. With any other, hip::device is the same as hip::host.
add_library(hip::device INTERFACE IMPORTED)
set_target_properties(hip::device PROPERTIES INTERFACE_LINK_LIBRARIES hip::host)
set(_hip_commands "")
if(CMAKE_CXX_COMPILER_LOADED)
  # The compiler may be a wrapper such as mpicxx, so ask what it would run. Only hipze's defines the macro below.
  separate_arguments(_hip_arguments UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" ${_hip_arguments} "-###" -x hip -c /dev/null
                  OUTPUT_QUIET ERROR_VARIABLE _hip_commands)
endif()
if(_hip_commands MATCHES "__HIPZE_WARP_SIZE__")
  set(_hip_flags "-x hip")
  # hipcc compiles for the lowest target that it is given. So that this does not override the project's own --offload-arch,
  # no target is added if CMAKE_CXX_FLAGS has one, or if GPU_TARGETS is just hipcc's default.
  if(NOT GPU_TARGETS STREQUAL "gfx1030" AND NOT CMAKE_CXX_FLAGS MATCHES "--offload-arch")
    foreach(_hip_target IN LISTS GPU_TARGETS)
      string(APPEND _hip_flags " --offload-arch=${_hip_target}")
    endforeach()
  endif()
  set_target_properties(hip::device PROPERTIES INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:SHELL:${_hip_flags}>")
endif()

# What CMake adds to targets that have sources in its HIP language.

get_filename_component(_hip_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/../hip/hip-version.cmake")

# A project that puts /usr or /opt/rocm in CMAKE_PREFIX_PATH must still get the packages that go with this compiler.
foreach(_hip_package hip hiprtc)
  set(${_hip_package}_DIR "${_hip_prefix}/lib/cmake/${_hip_package}" CACHE PATH "The folder of its package for CMake")
endforeach()

if(NOT TARGET hip-lang::device)
  add_library(hip-lang::amdhip64 SHARED IMPORTED)
  set_target_properties(hip-lang::amdhip64 PROPERTIES
    IMPORTED_LOCATION "${_hip_prefix}/lib/libamdhip64.so"
    IMPORTED_SONAME "libamdhip64.so.${HIP_VERSION_MAJOR}"
    INTERFACE_INCLUDE_DIRECTORIES "${_hip_prefix}/include")

  add_library(hip-lang::host INTERFACE IMPORTED)
  set_target_properties(hip-lang::host PROPERTIES
    INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1
    INTERFACE_LINK_LIBRARIES hip-lang::amdhip64)

  add_library(hip-lang::device INTERFACE IMPORTED)
  set_target_properties(hip-lang::device PROPERTIES INTERFACE_LINK_LIBRARIES hip-lang::host)
endif()

set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)

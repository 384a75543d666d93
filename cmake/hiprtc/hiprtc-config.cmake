# find_package(hiprtc): the target hiprtc::hiprtc.

get_filename_component(_hip_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/../hip/hip-version.cmake")

set(hiprtc_INCLUDE_DIR "${_hip_prefix}/include")
set(hiprtc_INCLUDE_DIRS "${_hip_prefix}/include")
set(hiprtc_LIB_INSTALL_DIR "${_hip_prefix}/lib")

if(NOT TARGET hiprtc::hiprtc)
  add_library(hiprtc::hiprtc SHARED IMPORTED)
  set_target_properties(hiprtc::hiprtc PROPERTIES
    IMPORTED_LOCATION "${_hip_prefix}/lib/libhiprtc.so"
    IMPORTED_SONAME "libhiprtc.so.${HIP_VERSION_MAJOR}"
    INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1
    INTERFACE_INCLUDE_DIRECTORIES "${hiprtc_INCLUDE_DIR}")
endif()

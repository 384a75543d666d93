# Sets HIP_VERSION and its parts from the header.

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../../../include/hip/hip_version.h" _hip_lines REGEX "^#define HIP_VERSION_")
foreach(_hip_part MAJOR MINOR PATCH)
  string(REGEX MATCH "HIP_VERSION_${_hip_part} ([0-9]+)" _hip_match "${_hip_lines}")
  set(HIP_VERSION_${_hip_part} ${CMAKE_MATCH_1})
endforeach()
set(HIP_VERSION "${HIP_VERSION_MAJOR}.${HIP_VERSION_MINOR}.${HIP_VERSION_PATCH}")

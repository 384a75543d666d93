# The older way to use HIP: find_package(HIP) with this folder on CMAKE_MODULE_PATH.
#
#   hip_add_executable(name source... [HIPCC_OPTIONS flag...] [CLANG_OPTIONS flag...] [NVCC_OPTIONS flag...])
#   hip_add_library(name [STATIC|SHARED|MODULE] source... [the same options])
#
# hipcc compiles the .cu and .hip sources, and those with the property HIP_SOURCE_PROPERTY_FORMAT, with these options,
# HIP_HIPCC_FLAGS and HIP_CLANG_FLAGS. The project's own compilers build the rest. hipcc links.

include("${CMAKE_CURRENT_LIST_DIR}/hip-config.cmake")
set(HIP_ROOT_DIR "${HIP_PACKAGE_PREFIX_DIR}")
set(HIP_VERSION_STRING "${HIP_VERSION}")
set(HIP_CLANG_PATH "${HIP_ROOT_DIR}/llvm/bin")
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(HIP REQUIRED_VARS HIP_ROOT_DIR HIP_HIPCC_EXECUTABLE VERSION_VAR HIP_VERSION)

# A language of no sources, only for its link rules. The flags of the HIP sources come along, for -fgpu-rdc.
set(_hip_link "\"${HIP_HIPCC_EXECUTABLE}\" <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
set(CMAKE_HIPCC_LINK_EXECUTABLE "${_hip_link}")
set(CMAKE_HIPCC_CREATE_SHARED_LIBRARY "${_hip_link} -shared -Wl,-soname,<TARGET_SONAME>")
set(CMAKE_HIPCC_CREATE_SHARED_MODULE "${_hip_link} -shared")
set(CMAKE_SHARED_LIBRARY_SONAME_HIPCC_FLAG "-Wl,-soname,")
set(CMAKE_SHARED_LIBRARY_RUNTIME_HIPCC_FLAG "-Wl,-rpath,")
set(CMAKE_SHARED_LIBRARY_RUNTIME_HIPCC_FLAG_SEP ":")
set(CMAKE_EXECUTABLE_RUNTIME_HIPCC_FLAG "-Wl,-rpath,")
set(CMAKE_EXECUTABLE_RUNTIME_HIPCC_FLAG_SEP ":")

# Sets `sources` to the arguments for add_executable or add_library, with an object in place of each HIP source.
function(_hip_compile_sources target)
  cmake_parse_arguments(given "" "" "HIPCC_OPTIONS;CLANG_OPTIONS;NVCC_OPTIONS;HCC_OPTIONS" ${ARGN})
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  string(REPLACE ";" " " flags "${HIP_HIPCC_FLAGS};${HIP_HIPCC_FLAGS_${type}};${HIP_CLANG_FLAGS};${HIP_CLANG_FLAGS_${type}}")
  string(REPLACE ";" " " options "${given_HIPCC_OPTIONS};${given_CLANG_OPTIONS}")
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${flags} ${options}")
  set(folders "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(sources)
  foreach(source IN LISTS given_UNPARSED_ARGUMENTS)
    get_source_file_property(is_hip "${source}" HIP_SOURCE_PROPERTY_FORMAT)
    if(NOT is_hip AND NOT source MATCHES "\\.(cu|hip)$")
      list(APPEND sources "${source}")
      continue()
    endif()
    get_filename_component(source "${source}" ABSOLUTE)
    file(RELATIVE_PATH name "${CMAKE_CURRENT_SOURCE_DIR}" "${source}")
    string(MAKE_C_IDENTIFIER "${name}" name)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.${name}.o")
    add_custom_command(OUTPUT "${object}"
      COMMAND "${HIP_HIPCC_EXECUTABLE}" -fPIC ${flags} "$<$<BOOL:${folders}>:-I$<JOIN:${folders},;-I>>"
              "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>" -MD -MF "${object}.d" -x hip -c "${source}"
              -o "${object}"
      DEPENDS "${source}" DEPFILE "${object}.d" COMMENT "Building HIP object ${name}" COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND sources "${object}")
  endforeach()
  set(sources "${sources}" PARENT_SCOPE)
  list(FILTER flags INCLUDE REGEX "^-(f|pthread)")
  set(link_flags "${flags}" PARENT_SCOPE)
endfunction()

function(hip_add_executable target)
  _hip_compile_sources(${target} ${ARGN})
  add_executable(${target} ${sources})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE HIPCC LINK_OPTIONS "${link_flags}")
endfunction()

function(hip_add_library target)
  _hip_compile_sources(${target} ${ARGN})
  add_library(${target} ${sources})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  else()
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE HIPCC LINK_OPTIONS "${link_flags}")
  endif()
endfunction()

macro(hip_include_directories)
  include_directories(${ARGN})
endmacro()

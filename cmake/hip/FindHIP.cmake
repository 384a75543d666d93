# The older way to use HIP: find_package(HIP) with this folder on CMAKE_MODULE_PATH.
#
#   hip_add_executable(name source... [HIPCC_OPTIONS flag...] [CLANG_OPTIONS flag...] [NVCC_OPTIONS flag...])
#   hip_add_library(name [STATIC|SHARED|MODULE] source... [the same options])
#
# hipcc compiles the .cu and .hip sources, and those with the property HIP_SOURCE_PROPERTY_FORMAT, with these options,
# HIP_HIPCC_FLAGS and HIP_CLANG_FLAGS. The project's own compilers build the rest. hipcc links.
# Options after DEBUG, RELEASE, MINSIZEREL or RELWITHDEBINFO are for that build type only.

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

set(_hip_build_types DEBUG RELEASE MINSIZEREL RELWITHDEBINFO)

macro(hip_reset_flags)
  foreach(_hip_tool HIPCC CLANG NVCC)
    unset(HIP_${_hip_tool}_FLAGS)
    foreach(_hip_type IN LISTS _hip_build_types)
      unset(HIP_${_hip_tool}_FLAGS_${_hip_type})
    endforeach()
  endforeach()
endmacro()

# Sorts the arguments of hip_add_library into the five variables that are named first.
function(hip_get_sources_and_options _sources _cmake _hipcc _clang _nvcc)
  set(_keywords WIN32 MACOSX_BUNDLE EXCLUDE_FROM_ALL STATIC SHARED MODULE)
  cmake_parse_arguments(_given "${_keywords}" "" "HIPCC_OPTIONS;CLANG_OPTIONS;NVCC_OPTIONS;HCC_OPTIONS" ${ARGN})
  list(JOIN _keywords "|" _keywords)
  list(FILTER ARGN INCLUDE REGEX "^(${_keywords})$")
  set(${_sources} "${_given_UNPARSED_ARGUMENTS}" PARENT_SCOPE)
  set(${_cmake} "${ARGN}" PARENT_SCOPE)
  set(${_hipcc} "${_given_HIPCC_OPTIONS}" PARENT_SCOPE)
  set(${_clang} "${_given_CLANG_OPTIONS}" PARENT_SCOPE)
  set(${_nvcc} "${_given_NVCC_OPTIONS}" PARENT_SCOPE)
endfunction()

# Appends options to the variable `_name`, and those after the name of a build type to `_name`_DEBUG and so on.
function(hip_parse_hipcc_options _name)
  set(_list ${_name})
  foreach(_option IN LISTS ARGN)
    if(_option IN_LIST _hip_build_types)
      set(_list ${_name}_${_option})
    else()
      list(APPEND ${_list} "${_option}")
      set(${_list} "${${_list}}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Adds the rules that compile the HIP sources. Sets `objects` to their outputs, `compiled` to those sources, `sources` to the
# arguments for add_executable or add_library, and `link_flags`.
function(_hip_compile_sources target)
  hip_get_sources_and_options(files sources hipcc_options clang_options nvcc_options ${ARGN})
  hip_parse_hipcc_options(HIP_CLANG_FLAGS ${hipcc_options})
  hip_parse_hipcc_options(HIP_CLANG_FLAGS ${clang_options})
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  string(REPLACE ";" " " flags "${HIP_HIPCC_FLAGS};${HIP_HIPCC_FLAGS_${type}};${HIP_CLANG_FLAGS};${HIP_CLANG_FLAGS_${type}}")
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${flags}")
  set(folders "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(objects "")
  set(compiled "")
  foreach(source IN LISTS files)
    get_source_file_property(is_hip "${source}" HIP_SOURCE_PROPERTY_FORMAT)
    if(NOT is_hip AND NOT source MATCHES "\\.(cu|hip)$")
      list(APPEND sources "${source}")
      continue()
    endif()
    list(APPEND compiled "${source}")
    get_filename_component(source "${source}" ABSOLUTE)
    file(RELATIVE_PATH name "${CMAKE_CURRENT_SOURCE_DIR}" "${source}")
    string(MAKE_C_IDENTIFIER "${name}" name)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.${name}.o")
    add_custom_command(OUTPUT "${object}"
      COMMAND "${HIP_HIPCC_EXECUTABLE}" -fPIC ${flags} "$<$<BOOL:${folders}>:-I$<JOIN:${folders},;-I>>"
              "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>" -MD -MF "${object}.d" -x hip -c "${source}"
              -o "${object}"
      DEPENDS "${source}" DEPFILE "${object}.d" COMMENT "Building HIP object ${name}" COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects "${object}")
  endforeach()
  set(objects "${objects}" PARENT_SCOPE)
  set(compiled "${compiled}" PARENT_SCOPE)
  set(sources ${sources} ${objects} PARENT_SCOPE)
  list(FILTER flags INCLUDE REGEX "^-(f|pthread)")
  set(link_flags "${flags}" PARENT_SCOPE)
endfunction()

# For a project that makes `target` itself. Sets the two variables to the objects, and to the sources that they replace.
function(hip_prepare_target_commands target format objects_variable sources_variable)
  if(NOT format STREQUAL "OBJ")
    message(FATAL_ERROR "hip_prepare_target_commands makes only the format OBJ, not ${format}")
  endif()
  _hip_compile_sources(${target} ${ARGN})
  set(${objects_variable} "${objects}" PARENT_SCOPE)
  set(${sources_variable} "${compiled}" PARENT_SCOPE)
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

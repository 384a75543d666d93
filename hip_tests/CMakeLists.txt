# The unit suite. Configure with -DCMAKE_CXX_COMPILER=<prefix>/bin/hipcc, build, and run ctest.
#
# Each source in a folder below is one program and one test, named folder.source. It exits 0 when all is right, and
# 77, after saying why, when it cannot run here. A folder that needs more has a CMakeLists.txt of its own, and calls
# add_hip_test itself.
cmake_minimum_required(VERSION 3.20)
project(hip_tests LANGUAGES CXX)
enable_testing()

set(CMAKE_CXX_STANDARD 17)
find_package(Threads REQUIRED)
get_filename_component(HIPZE_PREFIX "${CMAKE_CXX_COMPILER}/../.." ABSOLUTE)
if(NOT EXISTS "${HIPZE_PREFIX}/lib/hipze")
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER} is not hipze's hipcc")
endif()

# add_hip_test(name source [compiler flags...])
function(add_hip_test name source)
  set_source_files_properties("${source}" PROPERTIES LANGUAGE CXX)
  add_executable(${name} "${source}")
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(${name} PRIVATE -x hip -O2 ${ARGN})
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

file(GLOB entries RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS *)
foreach(folder IN LISTS entries)
  if(EXISTS "${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder})
  else()
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.hip ${folder}/*.cpp)
    foreach(source IN LISTS sources)
      get_filename_component(stem "${source}" NAME_WE)
      add_hip_test(${folder}.${stem} "${source}")
    endforeach()
  endif()
endforeach()

# The samples. Configure with -DCMAKE_CXX_COMPILER=<prefix>/bin/hipcc, build, and run ctest.
#
# Each checks its own result, and is built once for each optimisation level.
cmake_minimum_required(VERSION 3.20)
project(samples LANGUAGES CXX)
enable_testing()

set(CMAKE_CXX_STANDARD 17)
set(SAMPLE_LEVELS O0 O2 O3 CACHE STRING "The optimisation levels to build each sample at")

file(GLOB sources CONFIGURE_DEPENDS *.hip)
set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
foreach(source IN LISTS sources)
  get_filename_component(stem "${source}" NAME_WE)
  foreach(level IN LISTS SAMPLE_LEVELS)
    set(name ${stem}.${level})
    add_executable(${name} "${source}")
    target_compile_options(${name} PRIVATE -x hip -${level})
    target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
    if(stem STREQUAL mandelbrot)
      add_test(NAME ${name} COMMAND ${name} ${name}.png)
    else()
      add_test(NAME ${name} COMMAND ${name})
    endif()
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endforeach()

add_subdirectory(mpi)

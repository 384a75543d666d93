# A module of each released version of the kernel convention must keep running.
add_executable(stored.run run.hip)
set_source_files_properties(run.hip PROPERTIES LANGUAGE CXX)
target_include_directories(stored.run PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(stored.run PRIVATE -x hip)

file(GLOB modules RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.co)
foreach(module IN LISTS modules)
  configure_file(${module} ${module} COPYONLY)
  add_test(NAME stored.${module} COMMAND stored.run ${module})
endforeach()

add_hip_test(stored.relocatable_1 link.hip -fgpu-rdc)
target_sources(stored.relocatable_1 PRIVATE relocatable_1.o)
target_link_options(stored.relocatable_1 PRIVATE -fgpu-rdc)

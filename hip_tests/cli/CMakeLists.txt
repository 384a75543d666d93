# The hipze program, as users call it. Each script takes the program's path.
foreach(name cache info run selftest)
  add_test(NAME cli.${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh" "${HIPZE_PREFIX}/bin/hipze")
endforeach()
set_tests_properties(cli.cache cli.info cli.selftest PROPERTIES LABELS needs-toolchain)

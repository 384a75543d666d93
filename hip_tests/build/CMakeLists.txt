# Users' ways to build. Each test builds in a folder that it keeps, so a second run of CTest only runs the programs.
foreach(part make cmake errors headers identity overlap preprocessed stdpar validity)
  add_test(NAME build.${part} COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/${part}.sh" "${HIPZE_PREFIX}")
  set_tests_properties(build.${part} PROPERTIES LABELS needs-toolchain SKIP_RETURN_CODE 77)
endforeach()

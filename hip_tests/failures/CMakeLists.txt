# These start a process for each call of Level Zero, so `cargo xtask test` runs them in the strict parts alone.
add_hip_test(failures.each_call each_call.hip)
set_tests_properties(failures.each_call PROPERTIES LABELS "needs-toolchain;exhaustive")

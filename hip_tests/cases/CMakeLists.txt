# Faults that users met in other HIP implementations, at each level of optimisation.
file(GLOB sources CONFIGURE_DEPENDS *.hip)
foreach(source IN LISTS sources)
  get_filename_component(stem "${source}" NAME_WE)
  foreach(level O0 O2 O3)
    add_hip_test(cases.${stem}.${level} "${source}" -${level})
  endforeach()
endforeach()

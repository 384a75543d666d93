// From OpenMP 5 on, clang's header has pragmas that the device's compiler, which runs without OpenMP, would ignore.
#pragma once

#pragma push_macro("_OPENMP")
#undef _OPENMP
#include_next <omp.h>
#pragma pop_macro("_OPENMP")

// A program may have macros such as `Scalar` or `block`, which our headers use as names of their own. So a header that a
// program may include starts with this file, which saves and undefines such macros, and ends with restore_macros.h.
// Only the outermost header does the work. `cargo xtask dist` finds the names, and writes the lines for them.
#pragma push_macro("HIPZE_MACROS_ARE_HIDDEN")
#ifndef HIPZE_MACROS_ARE_HIDDEN
#define HIPZE_MACROS_ARE_HIDDEN
// For each name
#endif

// Gives a program back the macros that hide_macros.h has undefined, at the end of the outermost header.
#pragma pop_macro("HIPZE_MACROS_ARE_HIDDEN")
#ifndef HIPZE_MACROS_ARE_HIDDEN
// For each name
#endif

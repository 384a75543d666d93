// Gives a C function the mangled name of the OpenCL C function that it stands for.
#pragma once

#define OPENCL __attribute__((overloadable))

#define fma_f __builtin_fmaf
#define as_float(bits) __builtin_bit_cast(float, (unsigned)(bits))
#define as_bits(value) __builtin_bit_cast(int, (float)(value))

// Gives a C function the mangled name of the OpenCL C function that it stands for.
#pragma once

#define OPENCL __attribute__((overloadable))

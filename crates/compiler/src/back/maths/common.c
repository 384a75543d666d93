// What libclc lacks, and what it computes too slowly or less exactly than HIP documents.
#include "overload.h"

OPENCL float divide(float x, float y) { return x / y; }
OPENCL double divide(double x, double y) { return x / y; }
OPENCL float recip(float x) { return 1 / x; }
OPENCL double recip(double x) { return 1 / x; }

// The last error, and the names of errors.
#pragma once

#include <hip/detail/api/core_types.h>
#include <hip/hip_common.h>

HIPZE_BEGIN_API

hipError_t hipDrvGetErrorName(hipError_t hip_error, const char** error_string);
hipError_t hipDrvGetErrorString(hipError_t hip_error, const char** error_string);
hipError_t hipExtGetLastError(void);
const char* hipGetErrorName(hipError_t hip_error);
const char* hipGetErrorString(hipError_t hip_error);
hipError_t hipGetLastError(void);
hipError_t hipPeekAtLastError(void);

HIPZE_END_API

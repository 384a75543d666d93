// Modules, kernel attributes and device variables.
#pragma once

#include <hip/detail/api/launch_types.h>
#include <hip/hip_common.h>

HIPZE_BEGIN_API

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attrib, hipFunction_t hfunc);
hipError_t hipFuncGetAttributes(hipFuncAttributes* attr, const void* func);
hipError_t hipFuncSetAttribute(const void* func, hipFuncAttribute attr, int value);
hipError_t hipFuncSetCacheConfig(const void* func, hipFuncCache_t config);
hipError_t hipFuncSetSharedMemConfig(const void* func, hipSharedMemConfig config);
hipError_t hipGetFuncBySymbol(hipFunction_t* function_ptr, const void* symbol_ptr);
hipError_t hipGetSymbolAddress(void** dev_ptr, const void* symbol);
hipError_t hipGetSymbolSize(size_t* size, const void* symbol);
const char* hipKernelNameRef(const hipFunction_t f);
const char* hipKernelNameRefByPtr(const void* host_function, hipStream_t stream);
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* kname);
hipError_t hipModuleGetGlobal(hipDeviceptr_t* dptr, size_t* bytes, hipModule_t hmod, const char* name);
hipError_t hipModuleLoad(hipModule_t* module, const char* fname);
hipError_t hipModuleLoadData(hipModule_t* module, const void* image);
hipError_t hipModuleLoadDataEx(hipModule_t* module, const void* image, unsigned int num_options, hipJitOption* options,
                               void** option_values);
hipError_t hipModuleUnload(hipModule_t module);

HIPZE_END_API

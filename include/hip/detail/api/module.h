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

// Returns hip_runtime.h as clang precompiles it for hipRTC's device code, or a size of 0.
void __hipGetPCH(const char** header, unsigned int* size);
// Since HIP 6.4 or 7.
hipError_t hipKernelGetAttribute(int* value, hipFunction_attribute attribute, hipKernel_t kernel, hipDevice_t device);
hipError_t hipKernelGetFunction(hipFunction_t* function, hipKernel_t kernel);
hipError_t hipKernelGetLibrary(hipLibrary_t* library, hipKernel_t kernel);
hipError_t hipKernelGetName(const char** name, hipKernel_t kernel);
hipError_t hipKernelGetParamInfo(hipKernel_t kernel, size_t index, size_t* offset, size_t* size);
hipError_t hipKernelSetAttribute(hipFunction_attribute attribute, int value, hipKernel_t kernel, hipDevice_t device);
hipError_t hipLibraryEnumerateKernels(hipKernel_t* kernels, unsigned int capacity, hipLibrary_t library);
hipError_t hipLibraryGetGlobal(void** address, size_t* size, hipLibrary_t library, const char* name);
hipError_t hipLibraryGetKernel(hipKernel_t* kernel, hipLibrary_t library, const char* name);
hipError_t hipLibraryGetKernelCount(unsigned int* count, hipLibrary_t library);
hipError_t hipLibraryGetManaged(void** address, size_t* size, hipLibrary_t library, const char* name);
hipError_t hipLibraryGetModule(hipModule_t* module, hipLibrary_t library);
hipError_t hipLibraryLoadData(hipLibrary_t* library, const void* image, hipJitOption* jit_options, void** jit_values,
                              unsigned int jit_count, hipLibraryOption* options, void** values, unsigned int count);
hipError_t hipLibraryLoadFromFile(hipLibrary_t* library, const char* path, hipJitOption* jit_options, void** jit_values,
                                  unsigned int jit_count, hipLibraryOption* options, void** values, unsigned int count);
hipError_t hipLibraryUnload(hipLibrary_t library);
hipError_t hipLinkAddData(hipLinkState_t link, hipJitInputType type, void* data, size_t size, const char* name,
                          unsigned int option_count, hipJitOption* options, void** values);
hipError_t hipLinkAddFile(hipLinkState_t link, hipJitInputType type, const char* path, unsigned int option_count,
                          hipJitOption* options, void** values);
hipError_t hipLinkComplete(hipLinkState_t link, void** image, size_t* size);
hipError_t hipLinkCreate(unsigned int option_count, hipJitOption* options, void** values, hipLinkState_t* link);
hipError_t hipLinkDestroy(hipLinkState_t link);
hipError_t hipModuleGetFunctionCount(unsigned int* count, hipModule_t module);
hipError_t hipModuleLoadFatBinary(hipModule_t* module, const void* image);

HIPZE_END_API

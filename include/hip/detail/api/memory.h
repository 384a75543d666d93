// Allocation, registration and pointer queries.
#pragma once

#include <hip/detail/api/copy_types.h>
#include <hip/detail/api/memory_types.h>
#include <hip/hip_common.h>

HIPZE_BEGIN_API

hipError_t hipDrvPointerGetAttributes(unsigned int num_attributes, hipPointer_attribute* attributes, void** data,
                                      hipDeviceptr_t ptr);
hipError_t hipExtMallocWithFlags(void** ptr, size_t size_bytes, unsigned int flags);
hipError_t hipFree(void* ptr);
hipError_t hipFreeHost(void* ptr);
hipError_t hipHostAlloc(void** ptr, size_t size, unsigned int flags);
hipError_t hipHostFree(void* ptr);
hipError_t hipHostGetDevicePointer(void** dev_ptr, void* hst_ptr, unsigned int flags);
hipError_t hipHostGetFlags(unsigned int* flags_ptr, void* host_ptr);
hipError_t hipHostMalloc(void** ptr, size_t size, unsigned int flags);
hipError_t hipHostRegister(void* host_ptr, size_t size_bytes, unsigned int flags);
hipError_t hipHostUnregister(void* host_ptr);
hipError_t hipIpcCloseMemHandle(void* dev_ptr);
hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* dev_ptr);
hipError_t hipIpcOpenMemHandle(void** dev_ptr, hipIpcMemHandle_t handle, unsigned int flags);
hipError_t hipMalloc(void** ptr, size_t size);
hipError_t hipMalloc3D(hipPitchedPtr* pitched_dev_ptr, hipExtent extent);
hipError_t hipMallocHost(void** ptr, size_t size);
hipError_t hipMallocManaged(void** dev_ptr, size_t size, unsigned int flags HIPZE_OR(0x01));
hipError_t hipMallocPitch(void** ptr, size_t* pitch, size_t width, size_t height);
hipError_t hipMemAdvise(const void* dev_ptr, size_t count, hipMemoryAdvise advice, int device);
hipError_t hipMemAllocHost(void** ptr, size_t size);
hipError_t hipMemAllocPitch(hipDeviceptr_t* dptr, size_t* pitch, size_t width_in_bytes, size_t height,
                            unsigned int element_size_bytes);
hipError_t hipMemGetAddressRange(hipDeviceptr_t* pbase, size_t* psize, hipDeviceptr_t dptr);
hipError_t hipMemGetInfo(size_t* free, size_t* total);
hipError_t hipMemPrefetchAsync(const void* dev_ptr, size_t count, int device, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemPtrGetInfo(void* ptr, size_t* size);
hipError_t hipMemRangeGetAttribute(void* data, size_t data_size, hipMemRangeAttribute attribute, const void* dev_ptr,
                                   size_t count);
hipError_t hipMemRangeGetAttributes(void** data, size_t* data_sizes, hipMemRangeAttribute* attributes,
                                    size_t num_attributes, const void* dev_ptr, size_t count);
hipError_t hipPointerGetAttribute(void* data, hipPointer_attribute attribute, hipDeviceptr_t ptr);
hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* ptr);
hipError_t hipPointerSetAttribute(const void* value, hipPointer_attribute attribute, hipDeviceptr_t ptr);
hipError_t hipStreamAttachMemAsync(hipStream_t stream, void* dev_ptr, size_t length HIPZE_OR(0),
                                   unsigned int flags HIPZE_OR(0x04));

// Since HIP 6.4 or 7.
hipError_t hipDrvMemDiscardAndPrefetchBatchAsync(hipDeviceptr_t* starts, size_t* sizes, size_t count,
                                                 hipMemLocation* locations, size_t* first_ranges, size_t location_count,
                                                 unsigned long long flags, hipStream_t stream);
hipError_t hipDrvMemDiscardBatchAsync(hipDeviceptr_t* starts, size_t* sizes, size_t count, unsigned long long flags,
                                      hipStream_t stream);
hipError_t hipMemAdvise_v2(const void* start, size_t size, hipMemoryAdvise advice, hipMemLocation location);
hipError_t hipMemDiscardAndPrefetchBatchAsync(void** starts, size_t* sizes, size_t count, hipMemLocation* locations,
                                              size_t* first_ranges, size_t location_count, unsigned long long flags,
                                              hipStream_t stream);
hipError_t hipMemDiscardBatchAsync(void** starts, size_t* sizes, size_t count, unsigned long long flags,
                                   hipStream_t stream);
hipError_t hipMemPrefetchAsync_v2(const void* start, size_t size, hipMemLocation location, unsigned int flags,
                                  hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemPrefetchBatchAsync(void** starts, size_t* sizes, size_t count, hipMemLocation* locations,
                                    size_t* first_ranges, size_t location_count, unsigned long long flags,
                                    hipStream_t stream);

HIPZE_END_API

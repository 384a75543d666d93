// Interoperation with other APIs.
#pragma once

#include <hip/detail/api/external_types.h>
#include <hip/hip_common.h>

HIPZE_BEGIN_API

hipError_t hipDestroyExternalMemory(hipExternalMemory_t ext_mem);
hipError_t hipDestroyExternalSemaphore(hipExternalSemaphore_t ext_sem);
hipError_t hipExternalMemoryGetMappedBuffer(void** dev_ptr, hipExternalMemory_t ext_mem,
                                            const hipExternalMemoryBufferDesc* buffer_desc);
hipError_t hipGraphicsMapResources(int count, hipGraphicsResource_t* resources, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipGraphicsResourceGetMappedPointer(void** dev_ptr, size_t* size, hipGraphicsResource_t resource);
hipError_t hipGraphicsSubResourceGetMappedArray(hipArray_t* array, hipGraphicsResource_t resource,
                                                unsigned int array_index, unsigned int mip_level);
hipError_t hipGraphicsUnmapResources(int count, hipGraphicsResource_t* resources, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipGraphicsUnregisterResource(hipGraphicsResource_t resource);
hipError_t hipImportExternalMemory(hipExternalMemory_t* ext_mem, const hipExternalMemoryHandleDesc* mem_handle_desc);
hipError_t hipImportExternalSemaphore(hipExternalSemaphore_t* ext_sem,
                                      const hipExternalSemaphoreHandleDesc* sem_handle_desc);
hipError_t hipSignalExternalSemaphoresAsync(const hipExternalSemaphore_t* ext_sem_array,
                                            const hipExternalSemaphoreSignalParams* params_array,
                                            unsigned int num_ext_sems, hipStream_t stream);
hipError_t hipWaitExternalSemaphoresAsync(const hipExternalSemaphore_t* ext_sem_array,
                                          const hipExternalSemaphoreWaitParams* params_array, unsigned int num_ext_sems,
                                          hipStream_t stream);

HIPZE_END_API

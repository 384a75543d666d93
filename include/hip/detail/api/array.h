// Arrays, and copies that involve them.
#pragma once

#include <hip/detail/api/copy_types.h>
#include <hip/hip_common.h>

HIPZE_BEGIN_API

hipError_t hipArray3DCreate(hipArray_t* array, const HIP_ARRAY3D_DESCRIPTOR* allocate_array);
hipError_t hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR* array_descriptor, hipArray_t array);
hipError_t hipArrayCreate(hipArray_t* handle, const HIP_ARRAY_DESCRIPTOR* allocate_array);
hipError_t hipArrayDestroy(hipArray_t array);
hipError_t hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR* array_descriptor, hipArray_t array);
hipError_t hipArrayGetInfo(hipChannelFormatDesc* desc, hipExtent* extent, unsigned int* flags, hipArray_t array);
hipError_t hipFreeArray(hipArray_t array);
hipError_t hipFreeMipmappedArray(hipMipmappedArray_t mipmapped_array);
hipError_t hipGetChannelDesc(hipChannelFormatDesc* desc, hipArray_const_t array);
hipError_t hipGetMipmappedArrayLevel(hipArray_t* level_array, hipMipmappedArray_const_t mipmapped_array,
                                     unsigned int level);
hipError_t hipMalloc3DArray(hipArray_t* array, const hipChannelFormatDesc* desc, hipExtent extent, unsigned int flags);
hipError_t hipMallocArray(hipArray_t* array, const hipChannelFormatDesc* desc, size_t width, size_t height HIPZE_OR(0),
                          unsigned int flags HIPZE_OR(0x00));
hipError_t hipMallocMipmappedArray(hipMipmappedArray_t* mipmapped_array, const hipChannelFormatDesc* desc,
                                   hipExtent extent, unsigned int num_levels, unsigned int flags HIPZE_OR(0));
hipError_t hipMemcpy2DArrayToArray(hipArray_t dst, size_t w_offset_dst, size_t offset_dst, hipArray_const_t src,
                                   size_t w_offset_src, size_t offset_src, size_t width, size_t height,
                                   hipMemcpyKind kind);
hipError_t hipMemcpy2DFromArray(void* dst, size_t dpitch, hipArray_const_t src, size_t w_offset, size_t offset,
                                size_t width, size_t height, hipMemcpyKind kind);
hipError_t hipMemcpy2DFromArrayAsync(void* dst, size_t dpitch, hipArray_const_t src, size_t w_offset, size_t offset,
                                     size_t width, size_t height, hipMemcpyKind kind,
                                     hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpy2DToArray(hipArray_t dst, size_t w_offset, size_t offset, const void* src, size_t spitch,
                              size_t width, size_t height, hipMemcpyKind kind);
hipError_t hipMemcpy2DToArrayAsync(hipArray_t dst, size_t w_offset, size_t offset, const void* src, size_t spitch,
                                   size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpyAtoA(hipArray_t dst_array, size_t dst_offset, hipArray_t src_array, size_t src_offset,
                         size_t byte_count);
hipError_t hipMemcpyAtoD(hipDeviceptr_t dst_device, hipArray_t src_array, size_t src_offset, size_t byte_count);
hipError_t hipMemcpyAtoH(void* dst, hipArray_t src_array, size_t src_offset, size_t count);
hipError_t hipMemcpyAtoHAsync(void* dst_host, hipArray_t src_array, size_t src_offset, size_t byte_count,
                              hipStream_t stream);
hipError_t hipMemcpyDtoA(hipArray_t dst_array, size_t dst_offset, hipDeviceptr_t src_device, size_t byte_count);
hipError_t hipMemcpyFromArray(void* dst, hipArray_const_t src_array, size_t w_offset, size_t offset, size_t count,
                              hipMemcpyKind kind);
hipError_t hipMemcpyHtoA(hipArray_t dst_array, size_t dst_offset, const void* src_host, size_t count);
hipError_t hipMemcpyHtoAAsync(hipArray_t dst_array, size_t dst_offset, const void* src_host, size_t byte_count,
                              hipStream_t stream);
hipError_t hipMemcpyToArray(hipArray_t dst, size_t w_offset, size_t offset, const void* src, size_t count,
                            hipMemcpyKind kind);
hipError_t hipMipmappedArrayCreate(hipMipmappedArray_t* handle, HIP_ARRAY3D_DESCRIPTOR* mipmapped_array_desc,
                                   unsigned int num_mipmap_levels);
hipError_t hipMipmappedArrayDestroy(hipMipmappedArray_t mipmapped_array);
hipError_t hipMipmappedArrayGetLevel(hipArray_t* level_array, hipMipmappedArray_t mip_mapped_array, unsigned int level);

// Since HIP 6.4 or 7.
hipError_t hipMipmappedArrayGetMemoryRequirements(hipArrayMemoryRequirements* requirements, hipMipmappedArray_t mipmaps,
                                                  hipDevice_t device);

HIPZE_END_API

// Copies and fills.
#pragma once

#include <hip/detail/api/copy_types.h>
#include <hip/hip_common.h>

HIPZE_BEGIN_API

hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D* copy);
hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D* copy);
hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D* copy, hipStream_t stream);
hipError_t hipMemcpy(void* dst, const void* src, size_t size_bytes, hipMemcpyKind kind);
hipError_t hipMemcpy2D(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       hipMemcpyKind kind);
hipError_t hipMemcpy2DAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpy3D(const hipMemcpy3DParms* p);
hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* p, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpyAsync(void* dst, const void* src, size_t size_bytes, hipMemcpyKind kind,
                          hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size_bytes);
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size_bytes, hipStream_t stream);
hipError_t hipMemcpyDtoH(void* dst, hipDeviceptr_t src, size_t size_bytes);
hipError_t hipMemcpyDtoHAsync(void* dst, hipDeviceptr_t src, size_t size_bytes, hipStream_t stream);
hipError_t hipMemcpyFromSymbol(void* dst, const void* symbol, size_t size_bytes, size_t offset HIPZE_OR(0),
                               hipMemcpyKind kind HIPZE_OR(hipMemcpyDeviceToHost));
hipError_t hipMemcpyFromSymbolAsync(void* dst, const void* symbol, size_t size_bytes, size_t offset, hipMemcpyKind kind,
                                    hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpyHtoD(hipDeviceptr_t dst, void* src, size_t size_bytes);
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, void* src, size_t size_bytes, hipStream_t stream);
hipError_t hipMemcpyParam2D(const hip_Memcpy2D* copy);
hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D* copy, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpyPeer(void* dst, int dst_device_id, const void* src, int src_device_id, size_t size_bytes);
hipError_t hipMemcpyPeerAsync(void* dst, int dst_device_id, const void* src, int src_device, size_t size_bytes,
                              hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpyToSymbol(const void* symbol, const void* src, size_t size_bytes, size_t offset HIPZE_OR(0),
                             hipMemcpyKind kind HIPZE_OR(hipMemcpyHostToDevice));
hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* src, size_t size_bytes, size_t offset,
                                  hipMemcpyKind kind, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpyWithStream(void* dst, const void* src, size_t size_bytes, hipMemcpyKind kind, hipStream_t stream);
hipError_t hipMemset(void* dst, int value, size_t size_bytes);
hipError_t hipMemset2D(void* dst, size_t pitch, int value, size_t width, size_t height);
hipError_t hipMemset2DAsync(void* dst, size_t pitch, int value, size_t width, size_t height,
                            hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemset3D(hipPitchedPtr pitched_dev_ptr, int value, hipExtent extent);
hipError_t hipMemset3DAsync(hipPitchedPtr pitched_dev_ptr, int value, hipExtent extent,
                            hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemsetAsync(void* dst, int value, size_t size_bytes, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemsetD16(hipDeviceptr_t dest, unsigned short value, size_t count);
hipError_t hipMemsetD16Async(hipDeviceptr_t dest, unsigned short value, size_t count,
                             hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemsetD32(hipDeviceptr_t dest, int value, size_t count);
hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemsetD8(hipDeviceptr_t dest, unsigned char value, size_t count);
hipError_t hipMemsetD8Async(hipDeviceptr_t dest, unsigned char value, size_t count, hipStream_t stream HIPZE_OR(NULL));

// Since HIP 6.4 or 7.
hipError_t hipMemcpy3DBatchAsync(size_t count, hipMemcpy3DBatchOp* copies, size_t* failed, unsigned long long flags,
                                 hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms* copy);
hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms* copy, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpyBatchAsync(void** to, void** from, size_t* sizes, size_t count, hipMemcpyAttributes* attributes,
                               size_t* first_copies, size_t attribute_count, size_t* failed,
                               hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemsetD2D8(hipDeviceptr_t to, size_t pitch, unsigned char value, size_t width, size_t height);
hipError_t hipMemsetD2D8Async(hipDeviceptr_t to, size_t pitch, unsigned char value, size_t width, size_t height,
                              hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemsetD2D16(hipDeviceptr_t to, size_t pitch, unsigned short value, size_t width, size_t height);
hipError_t hipMemsetD2D16Async(hipDeviceptr_t to, size_t pitch, unsigned short value, size_t width, size_t height,
                               hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemsetD2D32(hipDeviceptr_t to, size_t pitch, unsigned int value, size_t width, size_t height);
hipError_t hipMemsetD2D32Async(hipDeviceptr_t to, size_t pitch, unsigned int value, size_t width, size_t height,
                               hipStream_t stream HIPZE_OR(NULL));

HIPZE_END_API

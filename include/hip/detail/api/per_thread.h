// Variants for which the null stream is the calling thread's own stream.
#pragma once

#include <hip/detail/api/device_types.h>
#include <hip/detail/api/graph_types.h>
#include <hip/hip_common.h>

HIPZE_BEGIN_API

hipError_t hipEventRecord_spt(hipEvent_t event, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipGraphLaunch_spt(hipGraphExec_t graph_exec, hipStream_t stream);
hipError_t hipLaunchCooperativeKernel_spt(const void* f, dim3 grid_dim, dim3 block_dim_x, void** kernel_params,
                                          unsigned int shared_mem_bytes, hipStream_t stream);
hipError_t hipLaunchHostFunc_spt(hipStream_t stream, hipHostFn_t fn, void* user_data);
hipError_t hipLaunchKernel_spt(const void* function_address, dim3 num_blocks, dim3 dim_blocks, void** args,
                               size_t shared_mem_bytes HIPZE_OR(0), hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpy2DAsync_spt(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                                hipMemcpyKind kind, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpy2DFromArrayAsync_spt(void* dst, size_t dpitch, hipArray_const_t src, size_t w_offset, size_t offset,
                                         size_t width, size_t height, hipMemcpyKind kind,
                                         hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpy2DFromArray_spt(void* dst, size_t dpitch, hipArray_const_t src, size_t w_offset, size_t offset,
                                    size_t width, size_t height, hipMemcpyKind kind);
hipError_t hipMemcpy2DToArrayAsync_spt(hipArray_t dst, size_t w_offset, size_t offset, const void* src, size_t spitch,
                                       size_t width, size_t height, hipMemcpyKind kind,
                                       hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpy2DToArray_spt(hipArray_t dst, size_t w_offset, size_t offset, const void* src, size_t spitch,
                                  size_t width, size_t height, hipMemcpyKind kind);
hipError_t hipMemcpy2D_spt(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                           hipMemcpyKind kind);
hipError_t hipMemcpy3DAsync_spt(const hipMemcpy3DParms* p, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpy3D_spt(const hipMemcpy3DParms* p);
hipError_t hipMemcpyAsync_spt(void* dst, const void* src, size_t size_bytes, hipMemcpyKind kind,
                              hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpyFromArray_spt(void* dst, hipArray_const_t src_array, size_t w_offset, size_t offset, size_t count,
                                  hipMemcpyKind kind);
hipError_t hipMemcpyFromSymbolAsync_spt(void* dst, const void* symbol, size_t size_bytes, size_t offset,
                                        hipMemcpyKind kind, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpyFromSymbol_spt(void* dst, const void* symbol, size_t size_bytes, size_t offset HIPZE_OR(0),
                                   hipMemcpyKind kind HIPZE_OR(hipMemcpyDeviceToHost));
hipError_t hipMemcpyToSymbolAsync_spt(const void* symbol, const void* src, size_t size_bytes, size_t offset,
                                      hipMemcpyKind kind, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemcpyToSymbol_spt(const void* symbol, const void* src, size_t size_bytes, size_t offset HIPZE_OR(0),
                                 hipMemcpyKind kind HIPZE_OR(hipMemcpyHostToDevice));
hipError_t hipMemcpy_spt(void* dst, const void* src, size_t size_bytes, hipMemcpyKind kind);
hipError_t hipMemset2DAsync_spt(void* dst, size_t pitch, int value, size_t width, size_t height,
                                hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemset2D_spt(void* dst, size_t pitch, int value, size_t width, size_t height);
hipError_t hipMemset3DAsync_spt(hipPitchedPtr pitched_dev_ptr, int value, hipExtent extent,
                                hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemset3D_spt(hipPitchedPtr pitched_dev_ptr, int value, hipExtent extent);
hipError_t hipMemsetAsync_spt(void* dst, int value, size_t size_bytes, hipStream_t stream HIPZE_OR(NULL));
hipError_t hipMemset_spt(void* dst, int value, size_t size_bytes);
hipError_t hipStreamAddCallback_spt(hipStream_t stream, hipStreamCallback_t callback, void* user_data,
                                    unsigned int flags);
hipError_t hipStreamBeginCapture_spt(hipStream_t stream, hipStreamCaptureMode mode);
hipError_t hipStreamEndCapture_spt(hipStream_t stream, hipGraph_t* graph);
hipError_t hipStreamGetCaptureInfo_spt(hipStream_t stream, hipStreamCaptureStatus* capture_status,
                                       unsigned long long* id);
hipError_t hipStreamGetCaptureInfo_v2_spt(hipStream_t stream, hipStreamCaptureStatus* capture_status,
                                          unsigned long long* id HIPZE_OR(NULL), hipGraph_t* graph HIPZE_OR(NULL),
                                          const hipGraphNode_t** dependencies HIPZE_OR(NULL),
                                          size_t* num_dependencies HIPZE_OR(NULL));
hipError_t hipStreamGetFlags_spt(hipStream_t stream, unsigned int* flags);
hipError_t hipStreamGetPriority_spt(hipStream_t stream, int* priority);
hipError_t hipStreamIsCapturing_spt(hipStream_t stream, hipStreamCaptureStatus* capture_status);
hipError_t hipStreamQuery_spt(hipStream_t stream);
hipError_t hipStreamSynchronize_spt(hipStream_t stream);
hipError_t hipStreamWaitEvent_spt(hipStream_t stream, hipEvent_t event, unsigned int flags HIPZE_OR(0));

// Since HIP 6.4 or 7.
hipError_t hipGetDriverEntryPoint_spt(const char* name, void** function, unsigned long long flags,
                                      hipDriverEntryPointQueryResult* status HIPZE_OR(NULL));
hipError_t hipGetProcAddress_spt(const char* name, void** function, int version, uint64_t flags,
                                 hipDriverProcAddressQueryResult* status HIPZE_OR(NULL));

HIPZE_END_API

#if defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
#define hipEventRecord hipEventRecord_spt
#define hipGetDriverEntryPoint hipGetDriverEntryPoint_spt
#define hipGraphLaunch hipGraphLaunch_spt
#define hipLaunchCooperativeKernel hipLaunchCooperativeKernel_spt
#define hipLaunchHostFunc hipLaunchHostFunc_spt
#define hipLaunchKernel hipLaunchKernel_spt
#define hipMemcpy2DAsync hipMemcpy2DAsync_spt
#define hipMemcpy2DFromArrayAsync hipMemcpy2DFromArrayAsync_spt
#define hipMemcpy2DFromArray hipMemcpy2DFromArray_spt
#define hipMemcpy2DToArrayAsync hipMemcpy2DToArrayAsync_spt
#define hipMemcpy2DToArray hipMemcpy2DToArray_spt
#define hipMemcpy2D hipMemcpy2D_spt
#define hipMemcpy3DAsync hipMemcpy3DAsync_spt
#define hipMemcpy3D hipMemcpy3D_spt
#define hipMemcpyAsync hipMemcpyAsync_spt
#define hipMemcpyFromArray hipMemcpyFromArray_spt
#define hipMemcpyFromSymbolAsync hipMemcpyFromSymbolAsync_spt
#define hipMemcpyFromSymbol hipMemcpyFromSymbol_spt
#define hipMemcpyToSymbolAsync hipMemcpyToSymbolAsync_spt
#define hipMemcpyToSymbol hipMemcpyToSymbol_spt
#define hipMemcpy hipMemcpy_spt
#define hipMemset2DAsync hipMemset2DAsync_spt
#define hipMemset2D hipMemset2D_spt
#define hipMemset3DAsync hipMemset3DAsync_spt
#define hipMemset3D hipMemset3D_spt
#define hipMemsetAsync hipMemsetAsync_spt
#define hipMemset hipMemset_spt
#define hipStreamAddCallback hipStreamAddCallback_spt
#define hipStreamBeginCapture hipStreamBeginCapture_spt
#define hipStreamEndCapture hipStreamEndCapture_spt
#define hipStreamGetCaptureInfo hipStreamGetCaptureInfo_spt
#define hipStreamGetCaptureInfo_v2 hipStreamGetCaptureInfo_v2_spt
#define hipStreamGetFlags hipStreamGetFlags_spt
#define hipStreamGetPriority hipStreamGetPriority_spt
#define hipStreamIsCapturing hipStreamIsCapturing_spt
#define hipStreamQuery hipStreamQuery_spt
#define hipStreamSynchronize hipStreamSynchronize_spt
#define hipStreamWaitEvent hipStreamWaitEvent_spt
#endif

// Each function refuses arguments that are wrong for their types, and none trusts a handle.
//
// The chapters are included without the C++ overloads, so that a name stands for one function.
#include <hip/channel_descriptor.h>
#include <hip/detail/api/array.h>
#include <hip/detail/api/context.h>
#include <hip/detail/api/copy.h>
#include <hip/detail/api/device.h>
#include <hip/detail/api/error.h>
#include <hip/detail/api/event.h>
#include <hip/detail/api/graph.h>
#include <hip/detail/api/launch.h>
#include <hip/detail/api/memory.h>
#include <hip/detail/api/module.h>
#include <hip/detail/api/per_thread.h>
#include <hip/detail/api/pool.h>
#include <hip/detail/api/stream.h>
#include <hip/detail/api/texture.h>
#include <hip/detail/api/virtual_memory.h>

#include <cstdio>
#include <cstring>
#include <initializer_list>
#include <type_traits>

// With the properties of HIP 5, which the headers lack.
extern "C" hipError_t hipGetDevicePropertiesR0000(void*, int), hipChooseDeviceR0000(int*, const void*);

namespace {

template <class T, class... Handles> constexpr bool is_one_of = (std::is_same_v<T, Handles> || ...);
template <class T>
constexpr bool is_handle =
    is_one_of<T, hipArray_t, hipArray_const_t, hipMipmappedArray_t, hipMipmappedArray_const_t, hipCtx_t, hipStream_t,
              hipModule_t, hipFunction_t, hipLibrary_t, hipKernel_t, hipLinkState_t, hipMemPool_t, hipEvent_t, hipGraph_t,
              hipGraphNode_t, hipGraphExec_t, hipUserObject_t, hipMemGenericAllocationHandle_t, hipTextureObject_t,
              hipSurfaceObject_t>;

// A made-up handle, a null pointer, no device's number, unknown flags, or a size that needs memory.
template <class T> T wrong() {
  if constexpr (is_handle<T>) return T(0xbad0);
  else if constexpr (std::is_same_v<T, int>) return -7;
  else if constexpr (std::is_enum_v<T> || std::is_integral_v<T>) return T(0x7654);
  else return T{};
}

// Only handles are wrong, so that a call gets as far as those.
template <class T> T plausible() {
  alignas(16) static char zeros[4096];
  if constexpr (is_handle<T>) return wrong<T>();
  else if constexpr (std::is_function_v<std::remove_pointer_t<T>>) return [](auto...) {};
  else if constexpr (std::is_pointer_v<T>) return T(std::memset(zeros, 0, sizeof zeros));
  else if constexpr (std::is_same_v<T, size_t>) return 1;
  else return T{};
}

int faults;

void expect(bool is_right, const char* name, const char* fault) {
  if (!is_right) faults++, std::printf("%.*s: %s\n", int(std::strcspn(name, ",")), name, fault);
}

template <class... Parameters> void check(hipError_t expected, const char* name, hipError_t (*function)(Parameters...)) {
  const hipError_t found = function(wrong<Parameters>()...);
  expect(found == expected && hipGetLastError() == expected, name, hipGetErrorName(found));
  if constexpr ((is_handle<Parameters> || ...))
    expect(function(plausible<Parameters>()...) != hipSuccess, name, "took a made-up handle");
}

template <class... Functions> void check_each(hipError_t expected, const char* names, Functions... functions) {
  ((check(expected, names, functions), names += std::strcspn(names, ","), names += std::strspn(names, ", ")), ...);
}

}  // namespace

#define REFUSE(error, ...) check_each(error, #__VA_ARGS__, __VA_ARGS__)

int main() {
  REFUSE(hipErrorMissingConfiguration, hipLaunchByPtr);
  REFUSE(hipErrorInvalidSymbol, hipGetTextureReference);
  REFUSE(hipErrorNotFound, hipMemGetAddressRange, hipModuleUnload);
  REFUSE(hipErrorInvalidDeviceFunction, hipFuncSetAttribute, hipFuncSetCacheConfig, hipFuncSetSharedMemConfig);
  REFUSE(hipErrorInvalidContext, hipCtxDestroy, hipCtxDisablePeerAccess, hipCtxEnablePeerAccess, hipCtxPopCurrent,
         hipCtxPushCurrent, hipCtxSetCurrent);
  REFUSE(hipErrorInvalidMemcpyDirection, hipGraphMemcpyNodeSetParams1D, hipGraphMemcpyNodeSetParamsFromSymbol,
         hipGraphMemcpyNodeSetParamsToSymbol, hipMemcpy, hipMemcpy2D, hipMemcpy2D_spt, hipMemcpyFromSymbol,
         hipMemcpyFromSymbol_spt, hipMemcpyToSymbol, hipMemcpyToSymbol_spt, hipMemcpy_spt);
  REFUSE(hipErrorInvalidDevice, hipDeviceComputeCapability, hipDeviceDisablePeerAccess, hipDeviceEnablePeerAccess,
         hipDeviceGetDefaultMemPool, hipDeviceGetGraphMemAttribute, hipDeviceGetName, hipDeviceGetPCIBusId,
         hipDeviceGetTexture1DLinearMaxWidth, hipDeviceGetUuid, hipDeviceGraphMemTrim, hipDevicePrimaryCtxGetState,
         hipDevicePrimaryCtxRelease, hipDevicePrimaryCtxReset, hipDevicePrimaryCtxRetain, hipDevicePrimaryCtxSetFlags,
         hipDeviceSetGraphMemAttribute, hipDeviceTotalMem, hipKernelGetAttribute, hipMemcpyPeer, hipMemcpyPeerAsync,
         hipMipmappedArrayGetMemoryRequirements, hipSetDevice);
  REFUSE(hipErrorInvalidHandle, hipArray3DGetDescriptor, hipArrayGetDescriptor, hipArrayGetInfo, hipEventDestroy,
         hipEventQuery, hipEventRecord, hipEventRecordWithFlags, hipEventRecord_spt, hipEventSynchronize,
         hipExtStreamCreateWithCUMask, hipFreeAsync, hipGetChannelDesc, hipKernelGetFunction, hipKernelGetLibrary,
         hipKernelGetName, hipKernelGetParamInfo, hipKernelSetAttribute, hipLibraryEnumerateKernels,
         hipLibraryGetKernelCount, hipLibraryGetManaged, hipLibraryGetModule, hipLibraryUnload, hipLinkAddData,
         hipLinkAddFile, hipLinkComplete, hipLinkDestroy, hipMallocAsync, hipMemcpy2DArrayToArray, hipMemcpy2DFromArray,
         hipMemcpy2DFromArrayAsync, hipMemcpy2DFromArrayAsync_spt, hipMemcpy2DFromArray_spt, hipMemcpy2DToArray,
         hipMemcpy2DToArrayAsync, hipMemcpy2DToArrayAsync_spt, hipMemcpy2DToArray_spt, hipModuleGetFunctionCount,
         hipStreamGetId, hipStreamWaitEvent, hipStreamWaitEvent_spt);
  REFUSE(hipErrorContextIsDestroyed, hipArrayDestroy, hipExtStreamGetCUMask, hipFreeArray, hipMemcpy2DAsync,
         hipMemcpy2DAsync_spt, hipMemcpyAsync, hipMemcpyAsync_spt, hipMemcpyDtoDAsync, hipMemcpyDtoHAsync,
         hipMemcpyFromSymbolAsync, hipMemcpyFromSymbolAsync_spt, hipMemcpyHtoDAsync, hipMemcpyToSymbolAsync,
         hipMemcpyToSymbolAsync_spt, hipMemcpyWithStream, hipMemset2DAsync, hipMemset2DAsync_spt, hipMemset3DAsync,
         hipMemset3DAsync_spt, hipMemsetAsync, hipMemsetAsync_spt, hipMemsetD16Async, hipMemsetD2D8Async,
         hipMemsetD32Async, hipMemsetD8Async, hipStreamAttachMemAsync, hipStreamBatchMemOp, hipStreamBeginCapture,
         hipStreamBeginCaptureToGraph, hipStreamBeginCapture_spt, hipStreamCopyAttributes, hipStreamDestroy,
         hipStreamGetAttribute, hipStreamGetDevice, hipStreamGetFlags, hipStreamGetFlags_spt, hipStreamGetPriority,
         hipStreamGetPriority_spt, hipStreamQuery, hipStreamQuery_spt, hipStreamSetAttribute, hipStreamSynchronize,
         hipStreamSynchronize_spt, hipStreamWaitValue32, hipStreamWaitValue64, hipStreamWriteValue32,
         hipStreamWriteValue64);
  REFUSE(hipErrorInvalidValue, hipArray3DCreate, hipArrayCreate, hipBindTexture, hipBindTexture2D,
         hipBindTextureToArray, hipBindTextureToMipmappedArray, hipChooseDeviceR0600, hipCreateSurfaceObject,
         hipCreateTextureObject, hipCtxCreate, hipCtxGetCacheConfig, hipCtxGetCurrent, hipCtxGetDevice, hipCtxGetFlags,
         hipCtxGetSharedMemConfig, hipCtxSetCacheConfig, hipCtxSetSharedMemConfig, hipDestroySurfaceObject,
         hipDestroyTextureObject, hipDeviceCanAccessPeer, hipDeviceGet, hipDeviceGetAttribute, hipDeviceGetByPCIBusId,
         hipDeviceGetCacheConfig, hipDeviceGetLimit, hipDeviceGetMemPool, hipDeviceGetP2PAttribute,
         hipDeviceGetSharedMemConfig, hipDeviceSetCacheConfig, hipDeviceSetLimit, hipDeviceSetMemPool,
         hipDeviceSetSharedMemConfig, hipDriverGetVersion, hipDrvGetErrorName, hipDrvGetErrorString,
         hipDrvGraphAddMemFreeNode, hipDrvGraphAddMemcpyNode, hipDrvGraphAddMemsetNode,
         hipDrvGraphExecMemcpyNodeSetParams, hipDrvGraphExecMemsetNodeSetParams, hipDrvGraphMemcpyNodeGetParams,
         hipDrvGraphMemcpyNodeSetParams, hipDrvLaunchKernelEx, hipDrvMemDiscardAndPrefetchBatchAsync,
         hipDrvMemDiscardBatchAsync, hipDrvMemcpy2DUnaligned, hipDrvMemcpy3D, hipDrvMemcpy3DAsync,
         hipDrvPointerGetAttributes, hipEventCreate, hipEventCreateWithFlags, hipEventElapsedTime,
         hipExtGetLinkTypeAndHopCount, hipExtLaunchKernel, hipExtLaunchMultiKernelMultiDevice, hipExtMallocWithFlags,
         hipExtModuleLaunchKernel, hipFreeMipmappedArray, hipFuncGetAttribute, hipFuncGetAttributes, hipGetDevice,
         hipGetDeviceCount, hipGetDeviceFlags, hipGetDevicePropertiesR0600, hipGetDriverEntryPoint,
         hipGetDriverEntryPoint_spt, hipGetFuncBySymbol, hipGetMipmappedArrayLevel, hipGetProcAddress,
         hipGetProcAddress_spt, hipGetSymbolAddress, hipGetSymbolSize, hipGetTextureAlignmentOffset,
         hipGetTextureObjectResourceDesc, hipGetTextureObjectResourceViewDesc, hipGetTextureObjectTextureDesc,
         hipGraphAddBatchMemOpNode, hipGraphAddChildGraphNode, hipGraphAddDependencies, hipGraphAddEmptyNode,
         hipGraphAddEventRecordNode, hipGraphAddEventWaitNode, hipGraphAddHostNode, hipGraphAddKernelNode,
         hipGraphAddMemAllocNode, hipGraphAddMemFreeNode, hipGraphAddMemcpyNode, hipGraphAddMemcpyNode1D,
         hipGraphAddMemcpyNodeFromSymbol, hipGraphAddMemcpyNodeToSymbol, hipGraphAddMemsetNode, hipGraphAddNode,
         hipGraphBatchMemOpNodeGetParams, hipGraphBatchMemOpNodeSetParams, hipGraphChildGraphNodeGetGraph,
         hipGraphClone, hipGraphCreate, hipGraphDebugDotPrint, hipGraphDestroy, hipGraphDestroyNode,
         hipGraphEventRecordNodeGetEvent, hipGraphEventRecordNodeSetEvent, hipGraphEventWaitNodeGetEvent,
         hipGraphEventWaitNodeSetEvent, hipGraphExecBatchMemOpNodeSetParams, hipGraphExecChildGraphNodeSetParams,
         hipGraphExecDestroy, hipGraphExecEventRecordNodeSetEvent, hipGraphExecEventWaitNodeSetEvent,
         hipGraphExecGetFlags, hipGraphExecHostNodeSetParams, hipGraphExecKernelNodeSetParams,
         hipGraphExecMemcpyNodeSetParams, hipGraphExecMemcpyNodeSetParams1D, hipGraphExecMemcpyNodeSetParamsFromSymbol,
         hipGraphExecMemcpyNodeSetParamsToSymbol, hipGraphExecMemsetNodeSetParams, hipGraphExecNodeSetParams,
         hipGraphExecUpdate, hipGraphGetEdges);
  REFUSE(hipErrorInvalidValue, hipGraphGetNodes, hipGraphGetRootNodes, hipGraphHostNodeGetParams,
         hipGraphHostNodeSetParams, hipGraphInstantiate, hipGraphInstantiateWithFlags, hipGraphInstantiateWithParams,
         hipGraphKernelNodeCopyAttributes, hipGraphKernelNodeGetAttribute, hipGraphKernelNodeGetParams,
         hipGraphKernelNodeSetAttribute, hipGraphKernelNodeSetParams, hipGraphLaunch, hipGraphLaunch_spt,
         hipGraphMemAllocNodeGetParams, hipGraphMemFreeNodeGetParams, hipGraphMemcpyNodeGetParams,
         hipGraphMemcpyNodeSetParams, hipGraphMemsetNodeGetParams, hipGraphMemsetNodeSetParams, hipGraphNodeFindInClone,
         hipGraphNodeGetDependencies, hipGraphNodeGetDependentNodes, hipGraphNodeGetEnabled, hipGraphNodeGetType,
         hipGraphNodeSetEnabled, hipGraphNodeSetParams, hipGraphReleaseUserObject, hipGraphRemoveDependencies,
         hipGraphRetainUserObject, hipGraphUpload, hipHccModuleLaunchKernel, hipHostAlloc, hipHostGetDevicePointer,
         hipHostGetFlags, hipHostMalloc, hipHostRegister, hipHostUnregister, hipInit, hipIpcCloseMemHandle,
         hipIpcGetEventHandle, hipIpcGetMemHandle, hipIpcOpenEventHandle, hipIpcOpenMemHandle,
         hipLaunchCooperativeKernel, hipLaunchCooperativeKernelMultiDevice, hipLaunchCooperativeKernel_spt,
         hipLaunchHostFunc, hipLaunchHostFunc_spt, hipLaunchKernel, hipLaunchKernelExC, hipLaunchKernel_spt,
         hipLibraryGetGlobal, hipLibraryGetKernel, hipLibraryLoadData, hipLibraryLoadFromFile, hipLinkCreate, hipMalloc,
         hipMalloc3D, hipMalloc3DArray, hipMallocArray, hipMallocFromPoolAsync, hipMallocHost, hipMallocManaged,
         hipMallocMipmappedArray, hipMallocPitch, hipMemAddressFree, hipMemAddressReserve, hipMemAdvise,
         hipMemAdvise_v2, hipMemAllocHost, hipMemAllocPitch, hipMemCreate, hipMemDiscardAndPrefetchBatchAsync,
         hipMemDiscardBatchAsync, hipMemExportToShareableHandle, hipMemGetAccess, hipMemGetAllocationGranularity,
         hipMemGetAllocationPropertiesFromHandle, hipMemGetMemPool, hipMemImportFromShareableHandle, hipMemMap,
         hipMemPoolCreate, hipMemPoolDestroy, hipMemPoolExportPointer, hipMemPoolExportToShareableHandle,
         hipMemPoolGetAccess, hipMemPoolGetAttribute, hipMemPoolImportFromShareableHandle, hipMemPoolImportPointer,
         hipMemPoolSetAccess, hipMemPoolSetAttribute, hipMemPoolTrimTo, hipMemPrefetchAsync, hipMemPrefetchAsync_v2,
         hipMemPrefetchBatchAsync, hipMemPtrGetInfo, hipMemRangeGetAttribute, hipMemRangeGetAttributes, hipMemRelease,
         hipMemRetainAllocationHandle, hipMemSetAccess, hipMemSetMemPool, hipMemUnmap, hipMemcpy3D, hipMemcpy3DAsync,
         hipMemcpy3DAsync_spt, hipMemcpy3DBatchAsync, hipMemcpy3DPeer, hipMemcpy3DPeerAsync, hipMemcpy3D_spt,
         hipMemcpyAtoA, hipMemcpyAtoD, hipMemcpyAtoH, hipMemcpyAtoHAsync, hipMemcpyBatchAsync, hipMemcpyDtoA,
         hipMemcpyDtoD, hipMemcpyDtoH);
  REFUSE(hipErrorInvalidValue, hipMemcpyFromArray, hipMemcpyFromArray_spt, hipMemcpyHtoA, hipMemcpyHtoAAsync,
         hipMemcpyHtoD, hipMemcpyParam2D, hipMemcpyParam2DAsync, hipMemcpyToArray, hipMemset, hipMemset2D,
         hipMemset2D_spt, hipMemsetD16, hipMemsetD2D16, hipMemsetD2D16Async, hipMemsetD2D32, hipMemsetD2D32Async,
         hipMemsetD2D8, hipMemsetD32, hipMemsetD8, hipMemset_spt, hipMipmappedArrayCreate, hipMipmappedArrayDestroy,
         hipMipmappedArrayGetLevel, hipModuleGetFunction, hipModuleGetGlobal, hipModuleGetTexRef,
         hipModuleLaunchCooperativeKernel, hipModuleLaunchCooperativeKernelMultiDevice, hipModuleLaunchKernel,
         hipModuleLoad, hipModuleLoadData, hipModuleLoadDataEx, hipModuleLoadFatBinary,
         hipModuleOccupancyMaxActiveBlocksPerMultiprocessor,
         hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, hipModuleOccupancyMaxPotentialBlockSize,
         hipModuleOccupancyMaxPotentialBlockSizeWithFlags, hipOccupancyAvailableDynamicSMemPerBlock,
         hipOccupancyMaxActiveBlocksPerMultiprocessor, hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
         hipOccupancyMaxPotentialBlockSize, hipPointerGetAttribute, hipPointerGetAttributes, hipPointerSetAttribute,
         hipRuntimeGetVersion, hipSetDeviceFlags, hipSetValidDevices, hipSetupArgument, hipStreamAddCallback,
         hipStreamAddCallback_spt, hipStreamCreate, hipStreamCreateWithFlags, hipStreamCreateWithPriority,
         hipStreamEndCapture, hipStreamEndCapture_spt, hipStreamGetCaptureInfo, hipStreamGetCaptureInfo_spt,
         hipStreamGetCaptureInfo_v2, hipStreamGetCaptureInfo_v2_spt, hipStreamIsCapturing, hipStreamIsCapturing_spt,
         hipStreamUpdateCaptureDependencies, hipTexObjectCreate, hipTexObjectDestroy, hipTexObjectGetResourceDesc,
         hipTexObjectGetResourceViewDesc, hipTexObjectGetTextureDesc, hipTexRefGetAddress, hipTexRefGetAddressMode,
         hipTexRefGetArray, hipTexRefGetBorderColor, hipTexRefGetFilterMode, hipTexRefGetFlags, hipTexRefGetFormat,
         hipTexRefGetMaxAnisotropy, hipTexRefGetMipMappedArray, hipTexRefGetMipmapFilterMode,
         hipTexRefGetMipmapLevelBias, hipTexRefGetMipmapLevelClamp, hipTexRefSetAddress, hipTexRefSetAddress2D,
         hipTexRefSetAddressMode, hipTexRefSetArray, hipTexRefSetBorderColor, hipTexRefSetFilterMode, hipTexRefSetFlags,
         hipTexRefSetFormat, hipTexRefSetMaxAnisotropy, hipTexRefSetMipmapFilterMode, hipTexRefSetMipmapLevelBias,
         hipTexRefSetMipmapLevelClamp, hipTexRefSetMipmappedArray, hipThreadExchangeStreamCaptureMode, hipUnbindTexture,
         hipUserObjectCreate, hipUserObjectRelease, hipUserObjectRetain);

  // For these, null and empty are allowed, or the result is no error code.
#define HOLDS(...) expect(__VA_ARGS__, #__VA_ARGS__, "is false")
  for (auto release : {hipFree, hipFreeHost, hipHostFree}) HOLDS(release(&faults) == hipErrorInvalidValue);
  for (auto fill : {hipMemset3D, hipMemset3D_spt}) HOLDS(fill({nullptr, 4, 4, 1}, 0, {4, 1, 1}) == hipErrorInvalidValue);
  HOLDS(!hipConfigureCall(1, 1, 0, wrong<hipStream_t>()) && hipLaunchByPtr(&faults) == hipErrorInvalidValue);
  HOLDS(!hipDeviceGetStreamPriorityRange(nullptr, nullptr) && !hipMemGetInfo(nullptr, nullptr));
  HOLDS(!hipKernelNameRef(wrong<hipFunction_t>()) && !hipKernelNameRefByPtr(&faults, nullptr));
  HOLDS(hipGetStreamDeviceId(wrong<hipStream_t>()) == -1 && !std::strcmp(hipApiName(wrong<unsigned>()), "unknown"));
  HOLDS(!std::strcmp(hipGetErrorName(wrong<hipError_t>()), "hipErrorUnknown"));
  HOLDS(!std::strcmp(hipGetErrorString(wrong<hipError_t>()), "unknown error"));
  const hipChannelFormatDesc uneven = hipCreateChannelDesc(8, 16, 0, 0, hipChannelFormatKindSigned);
  HOLDS(hipMallocArray(plausible<hipArray_t*>(), &uneven, 1, 1, 0) == hipErrorInvalidValue);
  REFUSE(hipErrorInvalidValue, hipChooseDeviceR0000, hipGetDevicePropertiesR0000);
  HOLDS(hipChooseDevice(nullptr, nullptr) == hipErrorInvalidValue);
  return faults != 0;
}

//! The enumerators in use, and the flags that are never combined.

pub const hipEnablePerThreadDefaultStream: u32 = 0x2;
pub const hipEnableLegacyStream: u32 = 0x1;
pub const hipMemAttachGlobal: u32 = 0x01;
pub const hipMemAttachHost: u32 = 0x02;
pub const hipMemAttachSingle: u32 = 0x04;
pub const hipMallocSignalMemory: u32 = 0x2;
pub const hipDeviceMallocFinegrained: u32 = 0x1;
pub const hipDeviceMallocContiguous: u32 = 0x4;
pub const hipStreamWaitValueNor: u32 = 0x3;

pub const hipMemoryTypeHost: u32 = 1;
pub const hipMemoryTypeDevice: u32 = 2;
pub const hipMemoryTypeManaged: u32 = 3;
pub const hipMemoryTypeArray: u32 = 10;
pub const hipMemoryTypeUnified: u32 = 11;

pub const hipDeviceAttributeEccEnabled: u32 = 0;
pub const hipDeviceAttributeAsyncEngineCount: u32 = 2;
pub const hipDeviceAttributeCanMapHostMemory: u32 = 3;
pub const hipDeviceAttributeCanUseHostPointerForRegisteredMem: u32 = 4;
pub const hipDeviceAttributeClockRate: u32 = 5;
pub const hipDeviceAttributeConcurrentKernels: u32 = 8;
pub const hipDeviceAttributeConcurrentManagedAccess: u32 = 9;
pub const hipDeviceAttributeCooperativeLaunch: u32 = 10;
pub const hipDeviceAttributeCooperativeMultiDeviceLaunch: u32 = 11;
pub const hipDeviceAttributeDeviceOverlap: u32 = 12;
pub const hipDeviceAttributeDirectManagedMemAccessFromHost: u32 = 13;
pub const hipDeviceAttributeGlobalL1CacheSupported: u32 = 14;
pub const hipDeviceAttributeHostNativeAtomicSupported: u32 = 15;
pub const hipDeviceAttributeIntegrated: u32 = 16;
pub const hipDeviceAttributeL2CacheSize: u32 = 19;
pub const hipDeviceAttributeLocalL1CacheSupported: u32 = 20;
pub const hipDeviceAttributeComputeCapabilityMajor: u32 = 23;
pub const hipDeviceAttributeManagedMemory: u32 = 24;
pub const hipDeviceAttributeMaxBlocksPerMultiProcessor: u32 = 25;
pub const hipDeviceAttributeMaxBlockDimX: u32 = 26;
pub const hipDeviceAttributeMaxBlockDimY: u32 = 27;
pub const hipDeviceAttributeMaxBlockDimZ: u32 = 28;
pub const hipDeviceAttributeMaxGridDimX: u32 = 29;
pub const hipDeviceAttributeMaxGridDimY: u32 = 30;
pub const hipDeviceAttributeMaxGridDimZ: u32 = 31;
pub const hipDeviceAttributeMaxSurface1D: u32 = 32;
pub const hipDeviceAttributeMaxSurface1DLayered: u32 = 33;
pub const hipDeviceAttributeMaxSurface2D: u32 = 34;
pub const hipDeviceAttributeMaxSurface2DLayered: u32 = 35;
pub const hipDeviceAttributeMaxSurface3D: u32 = 36;
pub const hipDeviceAttributeMaxSurfaceCubemap: u32 = 37;
pub const hipDeviceAttributeMaxSurfaceCubemapLayered: u32 = 38;
pub const hipDeviceAttributeMaxTexture1DWidth: u32 = 39;
pub const hipDeviceAttributeMaxTexture1DLayered: u32 = 40;
pub const hipDeviceAttributeMaxTexture1DLinear: u32 = 41;
pub const hipDeviceAttributeMaxTexture1DMipmap: u32 = 42;
pub const hipDeviceAttributeMaxTexture2DWidth: u32 = 43;
pub const hipDeviceAttributeMaxTexture2DHeight: u32 = 44;
pub const hipDeviceAttributeMaxTexture2DGather: u32 = 45;
pub const hipDeviceAttributeMaxTexture2DLayered: u32 = 46;
pub const hipDeviceAttributeMaxTexture2DLinear: u32 = 47;
pub const hipDeviceAttributeMaxTexture2DMipmap: u32 = 48;
pub const hipDeviceAttributeMaxTexture3DWidth: u32 = 49;
pub const hipDeviceAttributeMaxTexture3DHeight: u32 = 50;
pub const hipDeviceAttributeMaxTexture3DDepth: u32 = 51;
pub const hipDeviceAttributeMaxTexture3DAlt: u32 = 52;
pub const hipDeviceAttributeMaxTextureCubemap: u32 = 53;
pub const hipDeviceAttributeMaxTextureCubemapLayered: u32 = 54;
pub const hipDeviceAttributeMaxThreadsDim: u32 = 55;
pub const hipDeviceAttributeMaxThreadsPerBlock: u32 = 56;
pub const hipDeviceAttributeMaxThreadsPerMultiProcessor: u32 = 57;
pub const hipDeviceAttributeMaxPitch: u32 = 58;
pub const hipDeviceAttributeMemoryBusWidth: u32 = 59;
pub const hipDeviceAttributeMemoryClockRate: u32 = 60;
pub const hipDeviceAttributeComputeCapabilityMinor: u32 = 61;
pub const hipDeviceAttributeMultiprocessorCount: u32 = 63;
pub const hipDeviceAttributeUnused1: u32 = 64;
pub const hipDeviceAttributePageableMemoryAccess: u32 = 65;
pub const hipDeviceAttributePageableMemoryAccessUsesHostPageTables: u32 = 66;
pub const hipDeviceAttributePciBusId: u32 = 67;
pub const hipDeviceAttributePciDeviceId: u32 = 68;
pub const hipDeviceAttributePciDomainID: u32 = 69;
pub const hipDeviceAttributeMaxRegistersPerBlock: u32 = 71;
pub const hipDeviceAttributeMaxRegistersPerMultiprocessor: u32 = 72;
pub const hipDeviceAttributeMaxSharedMemoryPerBlock: u32 = 74;
pub const hipDeviceAttributeSharedMemPerBlockOptin: u32 = 75;
pub const hipDeviceAttributeSharedMemPerMultiprocessor: u32 = 76;
pub const hipDeviceAttributeStreamPrioritiesSupported: u32 = 78;
pub const hipDeviceAttributeSurfaceAlignment: u32 = 79;
pub const hipDeviceAttributeTextureAlignment: u32 = 81;
pub const hipDeviceAttributeTexturePitchAlignment: u32 = 82;
pub const hipDeviceAttributeTotalConstantMemory: u32 = 83;
pub const hipDeviceAttributeTotalGlobalMem: u32 = 84;
pub const hipDeviceAttributeUnifiedAddressing: u32 = 85;
pub const hipDeviceAttributeUnused2: u32 = 86;
pub const hipDeviceAttributeWarpSize: u32 = 87;
pub const hipDeviceAttributeMemoryPoolsSupported: u32 = 88;
pub const hipDeviceAttributeVirtualMemoryManagementSupported: u32 = 89;
pub const hipDeviceAttributeHostRegisterSupported: u32 = 90;
pub const hipDeviceAttributeMemoryPoolSupportedHandleTypes: u32 = 91;
pub const hipDeviceAttributeHostNumaId: u32 = 92;
pub const hipDeviceAttributeAmdSpecificBegin: u32 = 10000;
pub const hipDeviceAttributeClockInstructionRate: u32 = 10000;
pub const hipDeviceAttributeUnused3: u32 = 10001;
pub const hipDeviceAttributeMaxSharedMemoryPerMultiprocessor: u32 = 10002;
pub const hipDeviceAttributeUnused4: u32 = 10003;
pub const hipDeviceAttributeUnused5: u32 = 10004;
pub const hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc: u32 = 10007;
pub const hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem: u32 = 10010;
pub const hipDeviceAttributeIsLargeBar: u32 = 10011;
pub const hipDeviceAttributeCanUseStreamWaitValue: u32 = 10013;
pub const hipDeviceAttributeImageSupport: u32 = 10014;
pub const hipDeviceAttributePhysicalMultiProcessorCount: u32 = 10015;
pub const hipDeviceAttributeFineGrainSupport: u32 = 10016;
pub const hipDeviceAttributeWallClockRate: u32 = 10017;
pub const hipDeviceAttributeNumberOfXccs: u32 = 10018;
pub const hipDeviceAttributeMaxAvailableVgprsPerThread: u32 = 10019;
pub const hipDeviceAttributePciChipId: u32 = 10020;

pub const HIP_GET_PROC_ADDRESS_SUCCESS: u32 = 0;
pub const HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND: u32 = 1;

pub const hipChannelFormatKindSigned: u32 = 0;
pub const hipChannelFormatKindUnsigned: u32 = 1;
pub const hipChannelFormatKindFloat: u32 = 2;

pub const HIP_AD_FORMAT_UNSIGNED_INT8: u32 = 1;
pub const HIP_AD_FORMAT_UNSIGNED_INT16: u32 = 2;
pub const HIP_AD_FORMAT_UNSIGNED_INT32: u32 = 3;
pub const HIP_AD_FORMAT_SIGNED_INT8: u32 = 8;
pub const HIP_AD_FORMAT_SIGNED_INT16: u32 = 9;
pub const HIP_AD_FORMAT_SIGNED_INT32: u32 = 10;
pub const HIP_AD_FORMAT_HALF: u32 = 16;
pub const HIP_AD_FORMAT_FLOAT: u32 = 32;

pub const hipResourceTypeArray: u32 = 0;
pub const hipResourceTypeMipmappedArray: u32 = 1;
pub const hipResourceTypeLinear: u32 = 2;
pub const hipResourceTypePitch2D: u32 = 3;

pub const hipMemcpyHostToHost: u32 = 0;
pub const hipMemcpyHostToDevice: u32 = 1;
pub const hipMemcpyDeviceToHost: u32 = 2;
pub const hipMemcpyDeviceToDevice: u32 = 3;
pub const hipMemcpyDefault: u32 = 4;
pub const hipMemcpyDeviceToDeviceNoCU: u32 = 1024;

pub const hipMemcpySrcAccessOrderStream: u32 = 1;
pub const hipMemcpySrcAccessOrderDuringApiCall: u32 = 2;
pub const hipMemcpySrcAccessOrderAny: u32 = 3;
pub const hipMemcpyOperandTypePointer: u32 = 1;
pub const hipMemcpyOperandTypeArray: u32 = 2;

pub const HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: u32 = 0;
pub const HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: u32 = 1;
pub const HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: u32 = 2;
pub const HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: u32 = 3;
pub const HIP_FUNC_ATTRIBUTE_NUM_REGS: u32 = 4;
pub const HIP_FUNC_ATTRIBUTE_PTX_VERSION: u32 = 5;
pub const HIP_FUNC_ATTRIBUTE_BINARY_VERSION: u32 = 6;
pub const HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA: u32 = 7;
pub const HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: u32 = 8;
pub const HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: u32 = 9;

pub const HIP_POINTER_ATTRIBUTE_CONTEXT: u32 = 1;
pub const HIP_POINTER_ATTRIBUTE_MEMORY_TYPE: u32 = 2;
pub const HIP_POINTER_ATTRIBUTE_DEVICE_POINTER: u32 = 3;
pub const HIP_POINTER_ATTRIBUTE_HOST_POINTER: u32 = 4;
pub const HIP_POINTER_ATTRIBUTE_P2P_TOKENS: u32 = 5;
pub const HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS: u32 = 6;
pub const HIP_POINTER_ATTRIBUTE_BUFFER_ID: u32 = 7;
pub const HIP_POINTER_ATTRIBUTE_IS_MANAGED: u32 = 8;
pub const HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL: u32 = 9;
pub const HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE: u32 = 10;
pub const HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR: u32 = 11;
pub const HIP_POINTER_ATTRIBUTE_RANGE_SIZE: u32 = 12;
pub const HIP_POINTER_ATTRIBUTE_MAPPED: u32 = 13;
pub const HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES: u32 = 14;
pub const HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE: u32 = 15;
pub const HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS: u32 = 16;
pub const HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: u32 = 17;

pub const hipAddressModeClamp: u32 = 1;
pub const hipAddressModeBorder: u32 = 3;

pub const hipFilterModeLinear: u32 = 1;

pub const hipReadModeElementType: u32 = 0;
pub const hipReadModeNormalizedFloat: u32 = 1;

pub const hipDevP2PAttrPerformanceRank: u32 = 0;
pub const hipDevP2PAttrAccessSupported: u32 = 1;
pub const hipDevP2PAttrNativeAtomicSupported: u32 = 2;
pub const hipDevP2PAttrHipArrayAccessSupported: u32 = 3;

pub const hipLimitStackSize: u32 = 0;
pub const hipLimitPrintfFifoSize: u32 = 1;
pub const hipLimitMallocHeapSize: u32 = 2;

pub const hipMemAdviseSetReadMostly: u32 = 1;
pub const hipMemAdviseUnsetReadMostly: u32 = 2;
pub const hipMemAdviseSetPreferredLocation: u32 = 3;
pub const hipMemAdviseUnsetPreferredLocation: u32 = 4;
pub const hipMemAdviseSetAccessedBy: u32 = 5;
pub const hipMemAdviseUnsetAccessedBy: u32 = 6;
pub const hipMemAdviseSetCoarseGrain: u32 = 100;
pub const hipMemAdviseUnsetCoarseGrain: u32 = 101;

pub const hipMemRangeCoherencyModeCoarseGrain: u32 = 1;
pub const hipMemRangeCoherencyModeIndeterminate: u32 = 2;

pub const hipMemRangeAttributeReadMostly: u32 = 1;
pub const hipMemRangeAttributePreferredLocation: u32 = 2;
pub const hipMemRangeAttributeAccessedBy: u32 = 3;
pub const hipMemRangeAttributeLastPrefetchLocation: u32 = 4;
pub const hipMemRangeAttributeCoherencyMode: u32 = 100;

pub const hipMemPoolReuseFollowEventDependencies: u32 = 1;
pub const hipMemPoolReuseAllowInternalDependencies: u32 = 3;
pub const hipMemPoolAttrReleaseThreshold: u32 = 4;
pub const hipMemPoolAttrReservedMemCurrent: u32 = 5;
pub const hipMemPoolAttrReservedMemHigh: u32 = 6;
pub const hipMemPoolAttrUsedMemCurrent: u32 = 7;
pub const hipMemPoolAttrUsedMemHigh: u32 = 8;

pub const hipMemLocationTypeDevice: u32 = 1;
pub const hipMemLocationTypeHost: u32 = 2;
pub const hipMemLocationTypeHostNumaCurrent: u32 = 4;

pub const hipMemAccessFlagsProtNone: u32 = 0;
pub const hipMemAccessFlagsProtRead: u32 = 1;
pub const hipMemAccessFlagsProtReadWrite: u32 = 3;

pub const hipMemAllocationTypePinned: u32 = 1;

pub const hipMemHandleTypeNone: u32 = 0;
pub const hipMemHandleTypePosixFileDescriptor: u32 = 1;

pub const hipFuncAttributeMaxDynamicSharedMemorySize: u32 = 8;
pub const hipFuncAttributePreferredSharedMemoryCarveout: u32 = 9;

pub const hipFuncCachePreferNone: u32 = 0;
pub const hipFuncCachePreferEqual: u32 = 3;

pub const hipSharedMemBankSizeFourByte: u32 = 1;
pub const hipSharedMemBankSizeEightByte: u32 = 2;

pub const hipGraphNodeTypeKernel: u32 = 0;
pub const hipGraphNodeTypeMemcpy: u32 = 1;
pub const hipGraphNodeTypeMemset: u32 = 2;
pub const hipGraphNodeTypeHost: u32 = 3;
pub const hipGraphNodeTypeGraph: u32 = 4;
pub const hipGraphNodeTypeEmpty: u32 = 5;
pub const hipGraphNodeTypeWaitEvent: u32 = 6;
pub const hipGraphNodeTypeEventRecord: u32 = 7;
pub const hipGraphNodeTypeExtSemaphoreSignal: u32 = 8;
pub const hipGraphNodeTypeExtSemaphoreWait: u32 = 9;
pub const hipGraphNodeTypeMemAlloc: u32 = 10;
pub const hipGraphNodeTypeMemFree: u32 = 11;
pub const hipGraphNodeTypeMemcpyFromSymbol: u32 = 12;
pub const hipGraphNodeTypeMemcpyToSymbol: u32 = 13;
pub const hipGraphNodeTypeBatchMemOp: u32 = 14;

pub const hipAccessPropertyPersisting: u32 = 2;

pub const hipLaunchAttributeAccessPolicyWindow: u32 = 1;
pub const hipLaunchAttributeCooperative: u32 = 2;
pub const hipLaunchAttributeSynchronizationPolicy: u32 = 3;
pub const hipLaunchAttributeClusterDimension: u32 = 4;
pub const hipLaunchAttributeClusterSchedulingPolicyPreference: u32 = 5;
pub const hipLaunchAttributePriority: u32 = 8;
pub const hipLaunchAttributeMemSyncDomainMap: u32 = 9;
pub const hipLaunchAttributeMemSyncDomain: u32 = 10;
pub const hipLaunchAttributeIgnore: u32 = 0;

pub const hipSyncPolicyAuto: u32 = 1;
pub const hipSyncPolicyBlockingSync: u32 = 4;

pub const hipStreamMemOpWaitValue32: u32 = 1;
pub const hipStreamMemOpWriteValue32: u32 = 2;
pub const hipStreamMemOpFlushRemoteWrites: u32 = 3;
pub const hipStreamMemOpWaitValue64: u32 = 4;
pub const hipStreamMemOpWriteValue64: u32 = 5;
pub const hipStreamMemOpBarrier: u32 = 6;

pub const hipJitInputCubin: u32 = 0;
pub const hipJitInputFatBinary: u32 = 2;
pub const hipJitInputLLVMBitcode: u32 = 100;
pub const hipJitInputLLVMArchivesOfBundledBitcode: u32 = 102;
pub const hipJitInputSpirv: u32 = 103;

pub const hipGraphExecUpdateSuccess: u32 = 0;
pub const hipGraphExecUpdateError: u32 = 1;
pub const hipGraphExecUpdateErrorTopologyChanged: u32 = 2;
pub const hipGraphExecUpdateErrorNodeTypeChanged: u32 = 3;
pub const hipGraphExecUpdateErrorUnsupportedFunctionChange: u32 = 7;

pub const hipStreamCaptureModeGlobal: u32 = 0;
pub const hipStreamCaptureModeRelaxed: u32 = 2;

pub const hipStreamCaptureStatusNone: u32 = 0;
pub const hipStreamCaptureStatusActive: u32 = 1;
pub const hipStreamCaptureStatusInvalidated: u32 = 2;

pub const hipStreamAddCaptureDependencies: u32 = 0;
pub const hipStreamSetCaptureDependencies: u32 = 1;

pub const hipGraphMemAttrUsedMemCurrent: u32 = 0;
pub const hipGraphMemAttrUsedMemHigh: u32 = 1;
pub const hipGraphMemAttrReservedMemCurrent: u32 = 2;
pub const hipGraphMemAttrReservedMemHigh: u32 = 3;

pub const hipUserObjectNoDestructorSync: u32 = 1;

pub const hipGraphInstantiateSuccess: u32 = 0;
pub const hipGraphInstantiateError: u32 = 1;

pub const hipMemAllocationGranularityRecommended: u32 = 1;

//! The structures in use. `tests/abi.rs` holds them against the headers.

use std::ffi::c_char;

use super::hipHostFn_t;

/// A structure's name and size, and the name and offset of each field.
pub type Layout = (&'static str, usize, &'static [(&'static str, usize)]);

macro_rules! structures {
    ($($name:ident { $($field:ident: $type:ty),* $(,)? })*) => {
        $(
            #[repr(C)]
            #[derive(Clone, Copy, Debug)]
            pub struct $name { $(pub $field: $type),* }

            impl Default for $name {
                fn default() -> Self {
                    // SAFETY: the fields are numbers, optional function pointers and aggregates of those.
                    unsafe { std::mem::zeroed() }
                }
            }
        )*

        pub const LAYOUTS: &[Layout] = &[$(
            (stringify!($name), size_of::<$name>(), &[$((stringify!($field), std::mem::offset_of!($name, $field))),*])
        ),*];
    };
}

structures! {
    dim3 { x: u32, y: u32, z: u32 }
    hipDeviceProp_tR0600 {
        name: [c_char; 256], uuid: [u8; 16], luid: [c_char; 8], luidDeviceNodeMask: u32, totalGlobalMem: usize,
        sharedMemPerBlock: usize, regsPerBlock: i32, warpSize: i32, memPitch: usize, maxThreadsPerBlock: i32,
        maxThreadsDim: [i32; 3], maxGridSize: [i32; 3], clockRate: i32, totalConstMem: usize, major: i32, minor: i32,
        textureAlignment: usize, texturePitchAlignment: usize, deviceOverlap: i32, multiProcessorCount: i32,
        kernelExecTimeoutEnabled: i32, integrated: i32, canMapHostMemory: i32, computeMode: i32, maxTexture1D: i32,
        maxTexture1DMipmap: i32, maxTexture1DLinear: i32, maxTexture2D: [i32; 2], maxTexture2DMipmap: [i32; 2],
        maxTexture2DLinear: [i32; 3], maxTexture2DGather: [i32; 2], maxTexture3D: [i32; 3], maxTexture3DAlt: [i32; 3],
        maxTextureCubemap: i32, maxTexture1DLayered: [i32; 2], maxTexture2DLayered: [i32; 3],
        maxTextureCubemapLayered: [i32; 2], maxSurface1D: i32, maxSurface2D: [i32; 2], maxSurface3D: [i32; 3],
        maxSurface1DLayered: [i32; 2], maxSurface2DLayered: [i32; 3], maxSurfaceCubemap: i32,
        maxSurfaceCubemapLayered: [i32; 2], surfaceAlignment: usize, concurrentKernels: i32, ECCEnabled: i32,
        pciBusID: i32, pciDeviceID: i32, pciDomainID: i32, tccDriver: i32, asyncEngineCount: i32,
        unifiedAddressing: i32, memoryClockRate: i32, memoryBusWidth: i32, l2CacheSize: i32,
        persistingL2CacheMaxSize: i32, maxThreadsPerMultiProcessor: i32, streamPrioritiesSupported: i32,
        globalL1CacheSupported: i32, localL1CacheSupported: i32, sharedMemPerMultiprocessor: usize,
        regsPerMultiprocessor: i32, managedMemory: i32, isMultiGpuBoard: i32, multiGpuBoardGroupID: i32,
        hostNativeAtomicSupported: i32, singleToDoublePrecisionPerfRatio: i32, pageableMemoryAccess: i32,
        concurrentManagedAccess: i32, computePreemptionSupported: i32, canUseHostPointerForRegisteredMem: i32,
        cooperativeLaunch: i32, cooperativeMultiDeviceLaunch: i32, sharedMemPerBlockOptin: usize,
        pageableMemoryAccessUsesHostPageTables: i32, directManagedMemAccessFromHost: i32,
        maxBlocksPerMultiProcessor: i32, accessPolicyMaxWindowSize: i32, reservedSharedMemPerBlock: usize,
        hostRegisterSupported: i32, sparseHipArraySupported: i32, hostRegisterReadOnlySupported: i32,
        timelineSemaphoreInteropSupported: i32, memoryPoolsSupported: i32, gpuDirectRDMASupported: i32,
        gpuDirectRDMAFlushWritesOptions: u32, gpuDirectRDMAWritesOrdering: i32, memoryPoolSupportedHandleTypes: u32,
        deferredMappingHipArraySupported: i32, ipcEventSupported: i32, clusterLaunch: i32,
        unifiedFunctionPointers: i32, reserved: [i32; 63], hipReserved: [i32; 32], gcnArchName: [c_char; 256],
        maxSharedMemoryPerMultiProcessor: usize, clockInstructionRate: i32, arch: u32, hdpMemFlushCntl: usize,
        hdpRegFlushCntl: usize, cooperativeMultiDeviceUnmatchedFunc: i32, cooperativeMultiDeviceUnmatchedGridDim: i32,
        cooperativeMultiDeviceUnmatchedBlockDim: i32, cooperativeMultiDeviceUnmatchedSharedMem: i32, isLargeBar: i32,
        asicRevision: i32,
    }
    hipDeviceProp_tR0000 {
        name: [c_char; 256], totalGlobalMem: usize, sharedMemPerBlock: usize, regsPerBlock: i32, warpSize: i32,
        maxThreadsPerBlock: i32, maxThreadsDim: [i32; 3], maxGridSize: [i32; 3], clockRate: i32, memoryClockRate: i32,
        memoryBusWidth: i32, totalConstMem: usize, major: i32, minor: i32, multiProcessorCount: i32, l2CacheSize: i32,
        maxThreadsPerMultiProcessor: i32, computeMode: i32, clockInstructionRate: i32, arch: u32,
        concurrentKernels: i32, pciDomainID: i32, pciBusID: i32, pciDeviceID: i32,
        maxSharedMemoryPerMultiProcessor: usize, isMultiGpuBoard: i32, canMapHostMemory: i32, gcnArch: i32,
        gcnArchName: [c_char; 256], integrated: i32, cooperativeLaunch: i32, cooperativeMultiDeviceLaunch: i32,
        maxTexture1DLinear: i32, maxTexture1D: i32, maxTexture2D: [i32; 2], maxTexture3D: [i32; 3],
        hdpMemFlushCntl: usize, hdpRegFlushCntl: usize, memPitch: usize, textureAlignment: usize,
        texturePitchAlignment: usize, kernelExecTimeoutEnabled: i32, ECCEnabled: i32, tccDriver: i32,
        cooperativeMultiDeviceUnmatchedFunc: i32, cooperativeMultiDeviceUnmatchedGridDim: i32,
        cooperativeMultiDeviceUnmatchedBlockDim: i32, cooperativeMultiDeviceUnmatchedSharedMem: i32, isLargeBar: i32,
        asicRevision: i32, managedMemory: i32, directManagedMemAccessFromHost: i32, concurrentManagedAccess: i32,
        pageableMemoryAccess: i32, pageableMemoryAccessUsesHostPageTables: i32,
    }
    hipPointerAttribute_t {
        r#type: u32, device: i32, devicePointer: usize, hostPointer: usize, isManaged: i32, allocationFlags: u32,
    }
    hipFuncAttributes {
        binaryVersion: i32, cacheModeCA: i32, constSizeBytes: usize, localSizeBytes: usize,
        maxDynamicSharedSizeBytes: i32, maxThreadsPerBlock: i32, numRegs: i32, preferredShmemCarveout: i32,
        ptxVersion: i32, sharedSizeBytes: usize,
    }
    hipLaunchParams { func: usize, gridDim: dim3, blockDim: dim3, args: usize, sharedMem: usize, stream: usize }
    hipFunctionLaunchParams {
        function: usize, gridDimX: u32, gridDimY: u32, gridDimZ: u32, blockDimX: u32, blockDimY: u32, blockDimZ: u32,
        sharedMemBytes: u32, hStream: usize, kernelParams: usize,
    }
    hipLaunchAttribute { id: u32, pad: [u8; 4], val: [u32; 16] }
    hipLaunchConfig_t {
        gridDim: dim3, blockDim: dim3, dynamicSmemBytes: usize, stream: usize, attrs: usize, numAttrs: u32,
    }
    HIP_LAUNCH_CONFIG {
        gridDimX: u32, gridDimY: u32, gridDimZ: u32, blockDimX: u32, blockDimY: u32, blockDimZ: u32,
        sharedMemBytes: u32, hStream: usize, attrs: usize, numAttrs: u32,
    }
    hipBatchMemOpNodeParams { ctx: usize, count: u32, paramArray: usize, flags: u32 }
    hipPitchedPtr { ptr: usize, pitch: usize, xsize: usize, ysize: usize }
    hipExtent { width: usize, height: usize, depth: usize }
    hipPos { x: usize, y: usize, z: usize }
    hipMemcpy3DParms {
        srcArray: usize, srcPos: hipPos, srcPtr: hipPitchedPtr, dstArray: usize, dstPos: hipPos, dstPtr: hipPitchedPtr,
        extent: hipExtent, kind: u32,
    }
    hipMemcpy3DPeerParms {
        srcArray: usize, srcPos: hipPos, srcPtr: hipPitchedPtr, srcDevice: i32, dstArray: usize, dstPos: hipPos,
        dstPtr: hipPitchedPtr, dstDevice: i32, extent: hipExtent,
    }
    hipMemcpyAttributes { srcAccessOrder: u32, srcLocHint: hipMemLocation, dstLocHint: hipMemLocation, flags: u32 }
    hip_Memcpy2D {
        srcXInBytes: usize, srcY: usize, srcMemoryType: u32, srcHost: usize, srcDevice: usize, srcArray: usize,
        srcPitch: usize, dstXInBytes: usize, dstY: usize, dstMemoryType: u32, dstHost: usize, dstDevice: usize,
        dstArray: usize, dstPitch: usize, WidthInBytes: usize, Height: usize,
    }
    HIP_MEMCPY3D {
        srcXInBytes: usize, srcY: usize, srcZ: usize, srcLOD: usize, srcMemoryType: u32, srcHost: usize,
        srcDevice: usize, srcArray: usize, srcPitch: usize, srcHeight: usize, dstXInBytes: usize, dstY: usize,
        dstZ: usize, dstLOD: usize, dstMemoryType: u32, dstHost: usize, dstDevice: usize, dstArray: usize,
        dstPitch: usize, dstHeight: usize, WidthInBytes: usize, Height: usize, Depth: usize,
    }
    hipChannelFormatDesc { x: i32, y: i32, z: i32, w: i32, f: u32 }
    HIP_ARRAY_DESCRIPTOR { Width: usize, Height: usize, Format: u32, NumChannels: u32 }
    HIP_ARRAY3D_DESCRIPTOR { Width: usize, Height: usize, Depth: usize, Format: u32, NumChannels: u32, Flags: u32 }
    hipMemLocation { r#type: u32, id: i32 }
    hipMemAccessDesc { location: hipMemLocation, flags: u32 }
    hipMemPoolProps {
        allocType: u32, handleTypes: u32, location: hipMemLocation, win32SecurityAttributes: usize, maxSize: usize,
        reserved: [u8; 56],
    }
    hipMemAllocationProp {
        r#type: u32, requestedHandleType: u32, location: hipMemLocation, win32HandleMetaData: usize, allocFlags: u32,
    }
    hipHostNodeParams { r#fn: Option<hipHostFn_t>, userData: usize }
    hipKernelNodeParams {
        blockDim: dim3, extra: usize, func: usize, gridDim: dim3, kernelParams: usize, sharedMemBytes: u32,
    }
    hipMemsetParams { dst: usize, elementSize: u32, height: usize, pitch: usize, value: u32, width: usize }
    HIP_MEMSET_NODE_PARAMS { dst: usize, pitch: usize, value: u32, elementSize: u32, width: usize, height: usize }
    hipMemAllocNodeParams {
        poolProps: hipMemPoolProps, accessDescs: usize, accessDescCount: usize, bytesize: usize, dptr: usize,
    }
    hipAccessPolicyWindow { base_ptr: usize, hitProp: u32, hitRatio: f32, missProp: u32, num_bytes: usize }
    hipGraphInstantiateParams { errNode_out: usize, flags: u64, result_out: u32, uploadStream: usize }
    hipTextureDesc {
        addressMode: [u32; 3], filterMode: u32, readMode: u32, sRGB: i32, borderColor: [f32; 4], normalizedCoords: i32,
        maxAnisotropy: u32, mipmapFilterMode: u32, mipmapLevelBias: f32, minMipmapLevelClamp: f32,
        maxMipmapLevelClamp: f32,
    }
    HIP_TEXTURE_DESC {
        addressMode: [u32; 3], filterMode: u32, flags: u32, maxAnisotropy: u32, mipmapFilterMode: u32,
        mipmapLevelBias: f32, minMipmapLevelClamp: f32, maxMipmapLevelClamp: f32, borderColor: [f32; 4],
        reserved: [i32; 12],
    }
    textureReference {
        normalized: i32, readMode: u32, filterMode: u32, addressMode: [u32; 3], channelDesc: hipChannelFormatDesc,
        sRGB: i32, maxAnisotropy: u32, mipmapFilterMode: u32, mipmapLevelBias: f32, minMipmapLevelClamp: f32,
        maxMipmapLevelClamp: f32, textureObject: usize, numChannels: i32, format: u32,
    }
    hipResourceViewDesc {
        format: u32, width: usize, height: usize, depth: usize, firstMipmapLevel: u32, lastMipmapLevel: u32,
        firstLayer: u32, lastLayer: u32,
    }
}

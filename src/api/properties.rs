//! A device's properties and attributes, as HIP spells them. Features that the runtime lacks read 0.

use std::ffi::c_char;
use std::sync::Once;

use hipze_code_object::Architecture;

use crate::abi::*;
use crate::device::Device;
use crate::device::limits::*;
use crate::error::{Error, Result, warn_user};
use crate::module::{architecture, final_architecture};

/// As HIP 5 has it: 1030 for gfx1030, and 910 for gfx90a.
fn architecture_number(architecture: Architecture) -> i32 {
    int(100 * architecture.major + 10 * architecture.minor + architecture.stepping)
}

/// Level Zero does not report registers. Programs divide by this, so it is what a full block could use on AMD.
const REGISTERS: i32 = 65536;

fn c_text(text: &str) -> [c_char; 256] {
    let mut bytes = text.bytes().take(255);
    std::array::from_fn(|_| bytes.next().unwrap_or(0) as c_char)
}

fn int(value: impl TryInto<i32>) -> i32 {
    value.try_into().unwrap_or(i32::MAX)
}

/// `hipDeviceArch_t`'s bits: 32-bit and float atomics, warp operations, fences, barrier votes and 3-D grids are always
/// there.
fn features(has_int64_atomics: bool, has_fp64: bool) -> u32 {
    0b0_1011_1111_0001_1111 | (u32::from(has_int64_atomics) * 0b110_0000) | u32::from(has_fp64) << 7
}

pub fn properties(device: &Device, architecture: Architecture) -> hipDeviceProp_tR0600 {
    let hardware = device.hardware;
    let shared = hardware.shared_bytes as usize;
    let [side, _, layers] = MAX_LAYERED;
    let short_side = |axis: usize| int(hardware.max_grid[axis].min(MAX_SHORT_GRID_SIDE));
    let can_register = hardware.driver.can_register_memory().into();
    hipDeviceProp_tR0600 {
        name: c_text(&hardware.name),
        uuid: hardware.uuid,
        totalGlobalMem: hardware.memory_bytes,
        sharedMemPerBlock: shared,
        regsPerBlock: REGISTERS,
        warpSize: int(architecture.warp_size),
        memPitch: i32::MAX as usize,
        maxThreadsPerBlock: int(hardware.max_block_threads),
        maxThreadsDim: hardware.max_block.map(int),
        maxGridSize: [int(hardware.max_grid[0]), short_side(1), short_side(2)],
        clockRate: int(hardware.clock_khz),
        totalConstMem: int(hardware.max_allocation) as usize,
        major: int(architecture.major),
        minor: int(architecture.minor),
        textureAlignment: PITCH_ALIGNMENT,
        texturePitchAlignment: PITCH_ALIGNMENT,
        surfaceAlignment: PITCH_ALIGNMENT,
        maxTexture1D: MAX_PLANE[0],
        maxTexture1DMipmap: MAX_PLANE[0],
        maxTexture1DLinear: 1 << 27,
        maxTexture2D: MAX_PLANE,
        maxTexture2DMipmap: MAX_PLANE,
        maxTexture2DLinear: [MAX_PLANE[0], MAX_PLANE[1], 16 * MAX_PLANE[0]],
        maxTexture2DGather: MAX_PLANE,
        maxTexture3D: MAX_VOLUME,
        maxTexture3DAlt: MAX_VOLUME,
        maxTextureCubemap: side,
        maxTexture1DLayered: [side, layers],
        maxTexture2DLayered: MAX_LAYERED,
        maxTextureCubemapLayered: [side, layers],
        maxSurface1D: MAX_PLANE[0],
        maxSurface2D: MAX_PLANE,
        maxSurface3D: MAX_VOLUME,
        maxSurface1DLayered: [side, layers],
        maxSurface2DLayered: MAX_LAYERED,
        maxSurfaceCubemap: side,
        maxSurfaceCubemapLayered: [side, layers],
        deviceOverlap: (hardware.queues > 1).into(),
        multiProcessorCount: int(hardware.processors),
        integrated: hardware.is_integrated.into(),
        canMapHostMemory: 1,
        concurrentKernels: (hardware.queues > 1).into(),
        ECCEnabled: hardware.has_ecc.into(),
        pciDomainID: int(hardware.pci[0]),
        pciBusID: int(hardware.pci[1]),
        pciDeviceID: int(hardware.pci[2]),
        asyncEngineCount: int(hardware.copy_engines),
        unifiedAddressing: 1,
        memoryClockRate: int(hardware.memory_clock_khz),
        memoryBusWidth: int(hardware.memory_bus_bits),
        l2CacheSize: int(hardware.cache_bytes),
        maxThreadsPerMultiProcessor: int(hardware.threads_per_processor),
        streamPrioritiesSupported: 1,
        globalL1CacheSupported: 1,
        localL1CacheSupported: 1,
        sharedMemPerMultiprocessor: shared,
        regsPerMultiprocessor: REGISTERS,
        managedMemory: hardware.has_managed_memory.into(),
        hostNativeAtomicSupported: hardware.has_host_atomics.into(),
        pageableMemoryAccess: hardware.has_pageable_access.into(),
        concurrentManagedAccess: hardware.has_concurrent_managed_access.into(),
        canUseHostPointerForRegisteredMem: can_register,
        cooperativeLaunch: hardware.has_cooperative_launch.into(),
        cooperativeMultiDeviceLaunch: hardware.has_cooperative_launch.into(),
        cooperativeMultiDeviceUnmatchedFunc: hardware.has_cooperative_launch.into(),
        cooperativeMultiDeviceUnmatchedGridDim: hardware.has_cooperative_launch.into(),
        cooperativeMultiDeviceUnmatchedBlockDim: hardware.has_cooperative_launch.into(),
        cooperativeMultiDeviceUnmatchedSharedMem: hardware.has_cooperative_launch.into(),
        // The host can use a CPU's device memory as it is.
        isLargeBar: (!hardware.is_gpu).into(),
        sharedMemPerBlockOptin: shared,
        pageableMemoryAccessUsesHostPageTables: (hardware.has_pageable_access && !hardware.is_gpu).into(),
        directManagedMemAccessFromHost: (!hardware.is_gpu).into(),
        maxBlocksPerMultiProcessor: int(MAX_BLOCKS_PER_PROCESSOR),
        hostRegisterSupported: can_register,
        memoryPoolsSupported: 1,
        memoryPoolSupportedHandleTypes: hipMemHandleTypePosixFileDescriptor,
        ipcEventSupported: 1,
        gcnArchName: c_text(&architecture.processor()),
        maxSharedMemoryPerMultiProcessor: shared,
        clockInstructionRate: int(hardware.clock_khz),
        arch: features(hardware.has_int64_atomics, hardware.has_fp64),
        ..Default::default()
    }
}

/// The layout of HIP 5.
pub fn old_properties(device: &Device, architecture: Architecture) -> hipDeviceProp_tR0000 {
    let new = properties(device, architecture);
    macro_rules! same {
        ($($field:ident)*) => { hipDeviceProp_tR0000 { gcnArch: architecture_number(architecture), $($field: new.$field,)* ..Default::default() } };
    }
    same!(
        name totalGlobalMem sharedMemPerBlock regsPerBlock warpSize maxThreadsPerBlock maxThreadsDim maxGridSize
        clockRate memoryClockRate memoryBusWidth totalConstMem major minor multiProcessorCount l2CacheSize
        maxThreadsPerMultiProcessor computeMode clockInstructionRate arch concurrentKernels pciDomainID pciBusID
        pciDeviceID maxSharedMemoryPerMultiProcessor isMultiGpuBoard canMapHostMemory gcnArchName integrated
        cooperativeLaunch cooperativeMultiDeviceLaunch maxTexture1DLinear maxTexture1D maxTexture2D maxTexture3D
        memPitch textureAlignment texturePitchAlignment ECCEnabled isLargeBar managedMemory
        directManagedMemAccessFromHost concurrentManagedAccess pageableMemoryAccess
        pageableMemoryAccessUsesHostPageTables cooperativeMultiDeviceUnmatchedFunc
        cooperativeMultiDeviceUnmatchedGridDim cooperativeMultiDeviceUnmatchedBlockDim
        cooperativeMultiDeviceUnmatchedSharedMem
    )
}

/// Programs ask for it even if no kernel reads the clock, so a device without a steady one gives its top rate.
fn wall_clock_khz(device: &Device) -> u64 {
    static SAID: Once = Once::new();
    device.hardware.kernel_clock_hz.map(|hz| hz / 1000).unwrap_or_else(|| {
        SAID.call_once(|| warn_user("wall_clock64 has no steady rate on this device, where it counts a core's cycles"));
        device.hardware.clock_khz.into()
    })
}

pub fn attribute(device: &Device, attribute: u32) -> Result<i32> {
    let tells_architecture = matches!(
        attribute,
        hipDeviceAttributeComputeCapabilityMajor
            | hipDeviceAttributeComputeCapabilityMinor
            | hipDeviceAttributeWarpSize
    );
    let all = properties(device, if tells_architecture { final_architecture() } else { architecture() });
    Ok(match attribute {
        hipDeviceAttributeEccEnabled => all.ECCEnabled,
        hipDeviceAttributeAsyncEngineCount => all.asyncEngineCount,
        hipDeviceAttributeCanMapHostMemory => all.canMapHostMemory,
        hipDeviceAttributeCanUseHostPointerForRegisteredMem => all.canUseHostPointerForRegisteredMem,
        hipDeviceAttributeClockRate => all.clockRate,
        hipDeviceAttributeConcurrentKernels => all.concurrentKernels,
        hipDeviceAttributeConcurrentManagedAccess => all.concurrentManagedAccess,
        hipDeviceAttributeCooperativeLaunch
        | hipDeviceAttributeCooperativeMultiDeviceLaunch
        | hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc
            ..=hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem => all.cooperativeLaunch,
        hipDeviceAttributeIsLargeBar => all.isLargeBar,
        hipDeviceAttributeHostNumaId => -1,
        hipDeviceAttributeNumberOfXccs => 1,
        hipDeviceAttributeMaxAvailableVgprsPerThread => 256,
        hipDeviceAttributePciChipId => int(device.hardware.product),
        hipDeviceAttributeDeviceOverlap => all.deviceOverlap,
        hipDeviceAttributeDirectManagedMemAccessFromHost => all.directManagedMemAccessFromHost,
        hipDeviceAttributeGlobalL1CacheSupported => all.globalL1CacheSupported,
        hipDeviceAttributeHostNativeAtomicSupported => all.hostNativeAtomicSupported,
        hipDeviceAttributeIntegrated => all.integrated,
        hipDeviceAttributeL2CacheSize => all.l2CacheSize,
        hipDeviceAttributeLocalL1CacheSupported => all.localL1CacheSupported,
        hipDeviceAttributeComputeCapabilityMajor => all.major,
        hipDeviceAttributeComputeCapabilityMinor => all.minor,
        hipDeviceAttributeManagedMemory => all.managedMemory,
        hipDeviceAttributeMaxBlocksPerMultiProcessor => all.maxBlocksPerMultiProcessor,
        hipDeviceAttributeMaxBlockDimX | hipDeviceAttributeMaxThreadsDim => all.maxThreadsDim[0],
        hipDeviceAttributeMaxBlockDimY => all.maxThreadsDim[1],
        hipDeviceAttributeMaxBlockDimZ => all.maxThreadsDim[2],
        hipDeviceAttributeMaxGridDimX => all.maxGridSize[0],
        hipDeviceAttributeMaxGridDimY => all.maxGridSize[1],
        hipDeviceAttributeMaxGridDimZ => all.maxGridSize[2],
        hipDeviceAttributeMaxThreadsPerBlock => all.maxThreadsPerBlock,
        hipDeviceAttributeMaxThreadsPerMultiProcessor => all.maxThreadsPerMultiProcessor,
        hipDeviceAttributeMaxTexture1DLinear => all.maxTexture1DLinear,
        hipDeviceAttributeMaxSurface1D
        | hipDeviceAttributeMaxSurface2D
        | hipDeviceAttributeMaxTexture1DWidth
        | hipDeviceAttributeMaxTexture1DMipmap
        | hipDeviceAttributeMaxTexture2DWidth
        | hipDeviceAttributeMaxTexture2DGather
        | hipDeviceAttributeMaxTexture2DLinear
        | hipDeviceAttributeMaxTexture2DMipmap => MAX_PLANE[0],
        hipDeviceAttributeMaxTexture2DHeight => MAX_PLANE[1],
        hipDeviceAttributeMaxSurface3D | hipDeviceAttributeMaxTexture3DWidth | hipDeviceAttributeMaxTexture3DAlt => {
            MAX_VOLUME[0]
        }
        hipDeviceAttributeMaxTexture3DHeight => MAX_VOLUME[1],
        hipDeviceAttributeMaxTexture3DDepth => MAX_VOLUME[2],
        hipDeviceAttributeMaxSurface1DLayered
        | hipDeviceAttributeMaxSurface2DLayered
        | hipDeviceAttributeMaxSurfaceCubemap
        | hipDeviceAttributeMaxSurfaceCubemapLayered
        | hipDeviceAttributeMaxTexture1DLayered
        | hipDeviceAttributeMaxTexture2DLayered
        | hipDeviceAttributeMaxTextureCubemap
        | hipDeviceAttributeMaxTextureCubemapLayered => MAX_LAYERED[0],
        hipDeviceAttributeMaxPitch => int(all.memPitch),
        hipDeviceAttributeMemoryBusWidth => all.memoryBusWidth,
        hipDeviceAttributeMemoryClockRate => all.memoryClockRate,
        hipDeviceAttributeMultiprocessorCount | hipDeviceAttributePhysicalMultiProcessorCount => {
            all.multiProcessorCount
        }
        hipDeviceAttributePageableMemoryAccess => all.pageableMemoryAccess,
        hipDeviceAttributePageableMemoryAccessUsesHostPageTables => all.pageableMemoryAccessUsesHostPageTables,
        hipDeviceAttributePciBusId => all.pciBusID,
        hipDeviceAttributePciDeviceId => all.pciDeviceID,
        hipDeviceAttributePciDomainID => all.pciDomainID,
        hipDeviceAttributeMaxRegistersPerBlock | hipDeviceAttributeMaxRegistersPerMultiprocessor => all.regsPerBlock,
        hipDeviceAttributeMaxSharedMemoryPerBlock
        | hipDeviceAttributeSharedMemPerBlockOptin
        | hipDeviceAttributeSharedMemPerMultiprocessor
        | hipDeviceAttributeMaxSharedMemoryPerMultiprocessor => int(all.sharedMemPerBlock),
        hipDeviceAttributeStreamPrioritiesSupported => all.streamPrioritiesSupported,
        hipDeviceAttributeSurfaceAlignment
        | hipDeviceAttributeTextureAlignment
        | hipDeviceAttributeTexturePitchAlignment => int(PITCH_ALIGNMENT),
        hipDeviceAttributeTotalConstantMemory => int(all.totalConstMem),
        hipDeviceAttributeTotalGlobalMem => int(all.totalGlobalMem),
        hipDeviceAttributeUnifiedAddressing => all.unifiedAddressing,
        hipDeviceAttributeWarpSize => all.warpSize,
        hipDeviceAttributeMemoryPoolsSupported => all.memoryPoolsSupported,
        hipDeviceAttributeMemoryPoolSupportedHandleTypes => int(all.memoryPoolSupportedHandleTypes),
        hipDeviceAttributeHostRegisterSupported => all.hostRegisterSupported,
        hipDeviceAttributeClockInstructionRate => all.clockInstructionRate,
        hipDeviceAttributeCanUseStreamWaitValue
        | hipDeviceAttributeImageSupport
        | hipDeviceAttributeVirtualMemoryManagementSupported => 1,
        hipDeviceAttributeFineGrainSupport => all.hostNativeAtomicSupported,
        hipDeviceAttributeWallClockRate => int(wall_clock_khz(device)),
        hipDeviceAttributeUnused1
        | hipDeviceAttributeUnused2
        | hipDeviceAttributeUnused3
        | hipDeviceAttributeUnused4
        | hipDeviceAttributeUnused5 => return Err(Error::InvalidValue),
        0..=hipDeviceAttributeMemoryPoolSupportedHandleTypes
        | hipDeviceAttributeAmdSpecificBegin..=hipDeviceAttributeWallClockRate => 0,
        _ => return Err(Error::InvalidValue),
    })
}

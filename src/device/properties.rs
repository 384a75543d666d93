//! A device's properties and attributes, as HIP spells them. Features that the runtime lacks read 0.

use std::ffi::c_char;

use hipze_code_object::convention::WARP_SIZE;

use super::Device;
use crate::abi::*;
use crate::error::{Error, Result};

/// Libraries pick kernels and warp sizes by the architecture's name. This one has warps of 32, as all our devices do.
pub const ARCHITECTURE: &str = "gfx1030";
pub const CAPABILITY: (i32, i32) = (10, 3);
/// Of the rows of pitched memory.
pub const PITCH_ALIGNMENT: usize = 256;
pub const MAX_BLOCKS_PER_PROCESSOR: u32 = 32;
/// Level Zero does not tell of registers. Programs divide by this, so it is what a full block could use on AMD.
const REGISTERS: i32 = 65536;

/// Textures are sampled in software, so larger ones work too. These are AMD's limits.
const SIDE: i32 = 16384;
const LAYERS: i32 = 8192;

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

pub fn properties(device: &Device) -> hipDeviceProp_tR0600 {
    let hardware = device.hardware;
    let shared = hardware.shared_bytes as usize;
    let can_register = hardware.driver.can_register_memory().into();
    hipDeviceProp_tR0600 {
        name: c_text(&hardware.name),
        uuid: hardware.uuid,
        totalGlobalMem: hardware.memory_bytes,
        sharedMemPerBlock: shared,
        regsPerBlock: REGISTERS,
        warpSize: int(WARP_SIZE),
        memPitch: i32::MAX as usize,
        maxThreadsPerBlock: int(hardware.max_block_threads),
        maxThreadsDim: hardware.max_block.map(int),
        maxGridSize: hardware.max_grid.map(int),
        clockRate: int(hardware.clock_khz),
        totalConstMem: int(hardware.max_allocation) as usize,
        major: CAPABILITY.0,
        minor: CAPABILITY.1,
        textureAlignment: PITCH_ALIGNMENT,
        texturePitchAlignment: PITCH_ALIGNMENT,
        surfaceAlignment: PITCH_ALIGNMENT,
        maxTexture1D: SIDE,
        maxTexture1DMipmap: SIDE,
        maxTexture1DLinear: 1 << 27,
        maxTexture2D: [SIDE; 2],
        maxTexture2DMipmap: [SIDE; 2],
        maxTexture2DLinear: [SIDE, SIDE, 16 * SIDE],
        maxTexture2DGather: [SIDE; 2],
        maxTexture3D: [SIDE, SIDE, LAYERS],
        maxTexture3DAlt: [SIDE, SIDE, LAYERS],
        maxTextureCubemap: SIDE,
        maxTexture1DLayered: [SIDE, LAYERS],
        maxTexture2DLayered: [SIDE, SIDE, LAYERS],
        maxTextureCubemapLayered: [SIDE, LAYERS],
        maxSurface1D: SIDE,
        maxSurface2D: [SIDE; 2],
        maxSurface3D: [SIDE, SIDE, LAYERS],
        maxSurface1DLayered: [SIDE, LAYERS],
        maxSurface2DLayered: [SIDE, SIDE, LAYERS],
        maxSurfaceCubemap: SIDE,
        maxSurfaceCubemapLayered: [SIDE, LAYERS],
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
        sharedMemPerBlockOptin: shared,
        pageableMemoryAccessUsesHostPageTables: (hardware.has_pageable_access && !hardware.is_gpu).into(),
        directManagedMemAccessFromHost: (!hardware.is_gpu).into(),
        maxBlocksPerMultiProcessor: int(MAX_BLOCKS_PER_PROCESSOR),
        hostRegisterSupported: can_register,
        memoryPoolsSupported: 1,
        gcnArchName: c_text(ARCHITECTURE),
        maxSharedMemoryPerMultiProcessor: shared,
        clockInstructionRate: hardware.kernel_clocks_hz.map_or(0, |_| int(hardware.clock_khz)),
        arch: features(hardware.has_int64_atomics, hardware.has_fp64),
        ..Default::default()
    }
}

/// The layout of HIP 5.
pub fn old_properties(device: &Device) -> hipDeviceProp_tR0000 {
    let new = properties(device);
    macro_rules! same {
        ($($field:ident)*) => { hipDeviceProp_tR0000 { gcnArch: 1030, $($field: new.$field,)* ..Default::default() } };
    }
    same!(
        name totalGlobalMem sharedMemPerBlock regsPerBlock warpSize maxThreadsPerBlock maxThreadsDim maxGridSize
        clockRate memoryClockRate memoryBusWidth totalConstMem major minor multiProcessorCount l2CacheSize
        maxThreadsPerMultiProcessor computeMode clockInstructionRate arch concurrentKernels pciDomainID pciBusID
        pciDeviceID maxSharedMemoryPerMultiProcessor isMultiGpuBoard canMapHostMemory gcnArchName integrated
        cooperativeLaunch cooperativeMultiDeviceLaunch maxTexture1DLinear maxTexture1D maxTexture2D maxTexture3D
        memPitch textureAlignment texturePitchAlignment ECCEnabled isLargeBar managedMemory
        directManagedMemAccessFromHost concurrentManagedAccess pageableMemoryAccess
        pageableMemoryAccessUsesHostPageTables
    )
}

pub fn attribute(device: &Device, attribute: u32) -> Result<i32> {
    let all = properties(device);
    Ok(match attribute {
        hipDeviceAttributeEccEnabled => all.ECCEnabled,
        hipDeviceAttributeAsyncEngineCount => all.asyncEngineCount,
        hipDeviceAttributeCanMapHostMemory => all.canMapHostMemory,
        hipDeviceAttributeCanUseHostPointerForRegisteredMem => all.canUseHostPointerForRegisteredMem,
        hipDeviceAttributeClockRate => all.clockRate,
        hipDeviceAttributeConcurrentKernels => all.concurrentKernels,
        hipDeviceAttributeConcurrentManagedAccess => all.concurrentManagedAccess,
        hipDeviceAttributeCooperativeLaunch => all.cooperativeLaunch,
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
        hipDeviceAttributeMaxTexture3DDepth => LAYERS,
        hipDeviceAttributeMaxSurface1D..=hipDeviceAttributeMaxTexture1DLayered
        | hipDeviceAttributeMaxTexture1DMipmap..=hipDeviceAttributeMaxTexture3DHeight
        | hipDeviceAttributeMaxTexture3DAlt..=hipDeviceAttributeMaxTextureCubemapLayered => SIDE,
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
        hipDeviceAttributeHostRegisterSupported => all.hostRegisterSupported,
        hipDeviceAttributeClockInstructionRate => all.clockInstructionRate,
        hipDeviceAttributeCanUseStreamWaitValue
        | hipDeviceAttributeImageSupport
        | hipDeviceAttributeVirtualMemoryManagementSupported => 1,
        hipDeviceAttributeFineGrainSupport => all.hostNativeAtomicSupported,
        hipDeviceAttributeWallClockRate => device.hardware.kernel_clocks_hz.map_or(0, |[wall, _]| int(wall / 1000)),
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

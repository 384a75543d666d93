//! What a driver reports about a device.

use std::ptr::null_mut;

use hipze_code_object::convention::MAX_BLOCK_THREADS;
use level_zero_sys::*;

use super::{Driver, Handle, call, enumerate};
use crate::error::{Error, Result};

pub struct Device {
    pub driver: &'static Driver,
    pub handle: Handle<_ze_device_handle_t>,
    pub name: String,
    pub uuid: [u8; 16],
    pub vendor: u32,
    pub product: u32,
    pub is_gpu: bool,
    pub is_integrated: bool,
    pub has_ecc: bool,
    /// Domain, bus and device.
    pub pci: [u32; 3],
    /// The other devices on which its memory must be made resident for their kernels to reach it.
    pub(super) peers: Vec<Handle<_ze_device_handle_t>>,

    pub processors: u32,
    pub threads_per_processor: u32,
    pub clock_khz: u32,
    pub max_block_threads: u32,
    pub max_block: [u32; 3],
    pub max_grid: [u32; 3],
    pub shared_bytes: u32,
    pub has_fp64: bool,
    pub has_int64_atomics: bool,
    /// It has Intel's matrix units, and its compiler may take them in sub-groups of 32.
    pub has_xmx: bool,

    pub memory_bytes: usize,
    pub max_allocation: usize,
    pub memory_clock_khz: u32,
    pub memory_bus_bits: u32,
    pub cache_bytes: usize,
    pub has_host_atomics: bool,
    pub has_managed_memory: bool,
    pub has_cross_device_managed_memory: bool,
    pub has_concurrent_managed_access: bool,
    pub has_pageable_access: bool,

    /// The group of compute queues that streams use, and how many independent queues it has.
    pub(super) queue_group: u32,
    pub queues: u32,
    pub copy_engines: u32,
    pub max_fill_pattern: usize,
    pub has_cooperative_launch: bool,

    pub timestamp_hz: u64,
    pub timestamp_bits: u32,
    /// Of the times of commands.
    pub(super) command_timestamp_bits: u32,
    /// The rate of the clock that kernels read for `wall_clock64`. `None` if that counts a core's cycles.
    pub kernel_clock_hz: Option<u64>,
}

/// The other root devices that can reach this one.
fn peers_of(driver: &Driver, device: ze_device_handle_t) -> Vec<Handle<_ze_device_handle_t>> {
    let reaches = |&peer: &ze_device_handle_t| {
        let mut link = ze_device_p2p_properties_t::default();
        // SAFETY: both devices are this driver's. After a failure the flags stay clear.
        unsafe { driver.api().zeDeviceGetP2PProperties(peer, device, &mut link) };
        link.flags.contains(ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS)
    };
    driver.device_handles().into_iter().filter(|&peer| peer != device).filter(reaches).map(Handle).collect()
}

impl Device {
    /// `None` for a device that cannot run kernels, or that does not answer.
    pub(super) fn describe(driver: &'static Driver, handle: ze_device_handle_t) -> Option<Self> {
        // SAFETY: the driver gave the handle.
        unsafe { Self::query(driver, handle) }.ok()
    }

    unsafe fn query(driver: &'static Driver, handle: ze_device_handle_t) -> Result<Self> {
        // With this type, `timerResolution` is in ticks per second.
        let mut core = ze_device_properties_t { stype: ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2, ..Default::default() };
        let (mut clocks, mut units) = (zex_hipze_clock_properties_t::default(), ze_eu_count_ext_t::default());
        let has_clocks = driver.has_extension(ZE_HIPZE_DEVICE_CLOCK_NAME);
        if has_clocks {
            core.pNext = (&raw mut clocks).cast();
        }
        if driver.has_extension(ZE_EU_COUNT_EXT_NAME) {
            units.pNext = core.pNext;
            core.pNext = (&raw mut units).cast();
        }
        let mut compute = ze_device_compute_properties_t::default();
        let mut module = ze_device_module_properties_t::default();
        let mut products = ze_intel_device_module_dp_exp_properties_t::default();
        if driver.has_extension(ZE_INTEL_DEVICE_MODULE_DP_PROPERTIES_EXP_NAME) {
            module.pNext = (&raw mut products).cast();
        }
        let mut access = ze_device_memory_access_properties_t::default();
        let mut pci = ze_pci_ext_properties_t::default();
        // SAFETY: the caller vouches for the handle, and each query writes only to the places given.
        let (groups, memories, caches) = unsafe {
            call!(driver, zeDeviceGetProperties(handle, &mut core))?;
            if ![ZE_DEVICE_TYPE_GPU, ZE_DEVICE_TYPE_CPU].contains(&core.r#type) {
                return Err(Error::NotSupported);
            }
            call!(driver, zeDeviceGetComputeProperties(handle, &mut compute))?;
            call!(driver, zeDeviceGetModuleProperties(handle, &mut module))?;
            call!(driver, zeDeviceGetMemoryAccessProperties(handle, &mut access))?;
            if driver.has_extension(ZE_PCI_PROPERTIES_EXT_NAME) {
                // A device that is not on a bus keeps the address 0.
                driver.api().zeDevicePciGetPropertiesExt(handle, &mut pci);
            }
            (
                enumerate(Default::default(), |n, all| {
                    call!(driver, zeDeviceGetCommandQueueGroupProperties(handle, n, all))
                })?,
                enumerate(Default::default(), |n, all| call!(driver, zeDeviceGetMemoryProperties(handle, n, all)))?,
                enumerate(Default::default(), |n, all| call!(driver, zeDeviceGetCacheProperties(handle, n, all)))?,
            )
        };
        let computes = |group: &ze_command_queue_group_properties_t| {
            group.flags.contains(ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE)
        };
        let queue_group = groups.iter().position(computes).ok_or(Error::NotSupported)?;
        let group = &groups[queue_group];
        let max_block_threads = compute.maxTotalGroupSize.min(MAX_BLOCK_THREADS);
        let lanes = core.numEUsPerSubslice * core.numThreadsPerEU * core.physicalEUSimdWidth;
        // The product counts each slice as the fullest, though a GPU may have some of its cores turned off.
        let processors = units.numTotalEUs.checked_div(core.numEUsPerSubslice).filter(|&count| count != 0);
        let processors = processors.unwrap_or(core.numSlices * core.numSubslicesPerSlice).max(1);
        // Intel's compiler reads the core's cycle counter, whatever the scope.
        let kernel_clock_hz = has_clocks.then_some(clocks.deviceClockRate.max(1));
        let shared = access.sharedSingleDeviceAllocCapabilities;
        Ok(Self {
            driver,
            handle: Handle(handle),
            name: name_text(&core.name),
            uuid: core.uuid.id,
            vendor: core.vendorId,
            product: core.deviceId,
            is_gpu: core.r#type == ZE_DEVICE_TYPE_GPU,
            is_integrated: core.flags.contains(ZE_DEVICE_PROPERTY_FLAG_INTEGRATED),
            has_ecc: core.flags.contains(ZE_DEVICE_PROPERTY_FLAG_ECC),
            pci: [pci.address.domain, pci.address.bus, pci.address.device],
            peers: if driver.has_resident_memory() { Vec::new() } else { peers_of(driver, handle) },
            processors,
            threads_per_processor: lanes.max(max_block_threads),
            clock_khz: core.coreClockRate.saturating_mul(1000),
            max_block_threads,
            max_block: [compute.maxGroupSizeX, compute.maxGroupSizeY, compute.maxGroupSizeZ]
                .map(|size| size.min(max_block_threads)),
            max_grid: [compute.maxGroupCountX, compute.maxGroupCountY, compute.maxGroupCountZ]
                .map(|count| count.min(i32::MAX as u32)),
            shared_bytes: compute.maxSharedLocalMemory,
            has_fp64: module.flags.contains(ZE_DEVICE_MODULE_FLAG_FP64),
            has_int64_atomics: module.flags.contains(ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS),
            // Units of 8 lanes have other shapes. An old compiler may end the process on SPIR-V that it does not know.
            has_xmx: products.flags.contains(ZE_INTEL_DEVICE_MODULE_EXP_FLAG_DPAS)
                && core.physicalEUSimdWidth == 16
                && driver.is_at_least(7),
            memory_bytes: memories.iter().map(|memory| memory.totalSize as usize).sum(),
            max_allocation: core.maxMemAllocSize as usize,
            memory_clock_khz: memories.first().map_or(0, |memory| memory.maxClockRate.saturating_mul(1000)),
            memory_bus_bits: memories.first().map_or(0, |memory| memory.maxBusWidth),
            cache_bytes: caches.iter().map(|cache| cache.cacheSize).max().unwrap_or(0),
            has_host_atomics: access.hostAllocCapabilities.contains(ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC),
            has_managed_memory: shared.contains(ZE_MEMORY_ACCESS_CAP_FLAG_RW),
            has_cross_device_managed_memory: (access.sharedCrossDeviceAllocCapabilities)
                .contains(ZE_MEMORY_ACCESS_CAP_FLAG_RW),
            has_concurrent_managed_access: shared.contains(ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT),
            has_pageable_access: access.sharedSystemAllocCapabilities.contains(ZE_MEMORY_ACCESS_CAP_FLAG_RW),
            queue_group: queue_group as u32,
            queues: group.numQueues.max(1),
            copy_engines: groups.iter().filter(|group| !computes(group)).map(|group| group.numQueues).sum(),
            max_fill_pattern: group.maxMemoryFillPatternSize,
            // Intel's driver sets the flag for GPUs with units of 8 lanes too, but then takes grids of one group only.
            has_cooperative_launch: group.flags.contains(ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS)
                && core.physicalEUSimdWidth > 8,
            timestamp_hz: core.timerResolution.max(1),
            timestamp_bits: core.timestampValidBits.clamp(1, 64),
            command_timestamp_bits: core.kernelTimestampValidBits.min(core.timestampValidBits).clamp(1, 64),
            kernel_clock_hz,
        })
    }

    pub fn sub_devices(&self) -> Vec<Self> {
        // SAFETY: the device is valid, and the query writes only to the places given.
        let query =
            |count, handles| unsafe { call!(self.driver, zeDeviceGetSubDevices(self.handle.0, count, handles)) };
        let handles = enumerate(null_mut(), query).unwrap_or_default();
        handles.into_iter().filter_map(|handle| Self::describe(self.driver, handle)).collect()
    }

    /// Whether kernels here can reach `peer`'s memory, and whether their atomics can.
    pub fn access_to(&self, peer: &Self) -> (bool, bool) {
        let mut link = ze_device_p2p_properties_t::default();
        if std::ptr::eq(self.driver, peer.driver) {
            // SAFETY: both devices are this driver's. After a failure the flags stay clear.
            unsafe { self.driver.api().zeDeviceGetP2PProperties(self.handle.0, peer.handle.0, &mut link) };
        }
        (
            link.flags.contains(ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS),
            link.flags.contains(ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS),
        )
    }

    /// The memory that no process uses, where the driver reports it.
    pub fn free_bytes(&self) -> Option<usize> {
        self.driver.has_extension(ZE_DEVICE_USABLEMEM_SIZE_PROPERTIES_EXT_NAME).then_some(())?;
        let mut usable = ze_device_usablemem_size_ext_properties_t::default();
        let mut core = ze_device_properties_t { pNext: (&raw mut usable).cast(), ..Default::default() };
        // SAFETY: the device is valid, and the query writes only to these two.
        unsafe { call!(self.driver, zeDeviceGetProperties(self.handle.0, &mut core)) }.ok()?;
        Some(usable.currUsableMemSize as usize)
    }
}

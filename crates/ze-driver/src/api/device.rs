//! Devices and their properties.

use super::prelude::*;
use super::{Driver, drivers};
use crate::backend::{Backend, DeviceInfo, MAX_GROUP_ITEMS};
use crate::boundary::c_name;
use crate::spirv;

/// Intel's limit on a kernel's arguments.
pub const MAX_ARGUMENT_BYTES: usize = 2048;

pub struct Device {
    driver: usize,
    /// The backend's index. Sub-devices are test doubles that share their parent's.
    pub index: usize,
    pub info: &'static DeviceInfo,
    /// Which of its parent's sub-devices this is.
    part: Option<u32>,
    parts: Vec<&'static Device>,
}
object!(Device, _ze_device_handle_t, Device);

impl Device {
    pub fn publish(driver: usize, backend: &'static dyn Backend, index: usize) -> &'static Self {
        let info = &backend.devices()[index];
        let as_static = |device: Self| {
            let device = Arc::new(device);
            publish::<Self>(device.clone());
            // SAFETY: this reference is never given back, so the device stays.
            unsafe { &*Arc::into_raw(device) }
        };
        let count = if info.kind == ZE_DEVICE_TYPE_CPU { config().cpu_sub_devices as u32 } else { 0 };
        let parts = (0..count).map(|part| as_static(Self { driver, index, info, part: Some(part), parts: Vec::new() }));
        as_static(Self { driver, index, info, part: None, parts: parts.collect() })
    }

    pub fn driver(&self) -> &'static Driver {
        &drivers()[self.driver]
    }

    pub fn root(&self) -> &'static Self {
        self.driver().devices[self.index]
    }

    /// Devices are never destroyed.
    pub fn as_static(&self) -> &'static Self {
        self.part.map_or(self.root(), |part| self.root().parts[part as usize])
    }

    /// Intel's devices need the relaxed-limits descriptor past 4 GiB.
    pub fn max_allocation(&self) -> u64 {
        if config().strict { self.info.memory_bytes.min(4 << 30) } else { self.info.memory_bytes }
    }

    pub fn has_fp64(&self) -> bool {
        !config().without_fp64 && self.info.like.is_none_or(|profile| profile.has_fp64 || config().emulates_fp64)
    }

    pub fn queues(&self) -> u32 {
        if config().single_fifo { 1 } else { self.info.queues }
    }
}

pub fn zeDeviceGet(driver: Ref<Driver>, count: &mut u32, handles: Array<ze_device_handle_t>) -> Result {
    handles.enumerate(count, &driver.devices, |handle, device| *handle = handle_of(*device));
    Ok(())
}

pub fn zeDeviceGetSubDevices(device: Ref<Device>, count: &mut u32, handles: Array<ze_device_handle_t>) -> Result {
    handles.enumerate(count, &device.parts, |handle, part| *handle = handle_of(*part));
    Ok(())
}

pub fn zeDeviceGetRootDevice(device: Ref<Device>, root: &mut ze_device_handle_t) -> Result {
    *root = device.part.map_or(std::ptr::null_mut(), |_| handle_of(device.root()));
    Ok(())
}

pub fn zeDeviceGetProperties(device: Ref<Device>, mut properties: Chained<ze_device_properties_t>) -> Result {
    let info = device.info;
    let mut id = info.uuid;
    id[15] ^= device.part.map_or(0, |part| part as u8 + 1);
    let lanes = info.like.map_or(32, |profile| profile.sub_group_sizes[0]);
    let in_hertz = properties.stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
    properties.fill(ze_device_properties_t {
        r#type: info.kind,
        vendorId: info.vendor_id,
        deviceId: info.device_id,
        flags: info.flags | ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE.only_if(device.part.is_some()),
        subdeviceId: device.part.unwrap_or(0),
        coreClockRate: info.clock_mhz,
        maxMemAllocSize: device.max_allocation(),
        maxHardwareContexts: 65536,
        maxCommandQueuePriority: 0,
        numThreadsPerEU: info.sub_groups_per_multiprocessor * 32 / lanes,
        physicalEUSimdWidth: lanes,
        numEUsPerSubslice: 1,
        numSubslicesPerSlice: info.multiprocessors,
        // Intel's driver counts the cores that are turned off too.
        numSlices: if info.like.is_some() { 2 } else { 1 },
        timerResolution: if in_hertz { 1_000_000_000 / info.tick_nanoseconds } else { info.tick_nanoseconds },
        timestampValidBits: info.timer_bits[0],
        kernelTimestampValidBits: info.timer_bits[1],
        uuid: ze_device_uuid_t { id },
        name: c_name(info.name.as_bytes()),
        ..Default::default()
    });
    if let Some(mut clocks) = properties.find::<zex_hipze_clock_properties_t>() {
        clocks.deviceClockRate = 1_000_000_000;
        clocks.subgroupClockRate = info.sub_group_clock_rate;
    }
    if let Some(mut units) = properties.find::<ze_eu_count_ext_t>() {
        units.numTotalEUs = info.multiprocessors;
    }
    let usable = properties.find::<ze_device_usablemem_size_ext_properties_t>();
    if let Some(mut usable) = usable.filter(|_| device.driver().offers(ZE_DEVICE_USABLEMEM_SIZE_PROPERTIES_EXT_NAME)) {
        usable.currUsableMemSize = device.driver().backend.free_bytes(device.index)?;
    }
    Ok(())
}

pub fn zeDeviceGetComputeProperties(
    device: Ref<Device>,
    mut properties: Chained<ze_device_compute_properties_t>,
) -> Result {
    let info = device.info;
    properties.fill(ze_device_compute_properties_t {
        maxTotalGroupSize: MAX_GROUP_ITEMS,
        maxGroupSizeX: info.max_group_size[0],
        maxGroupSizeY: info.max_group_size[1],
        maxGroupSizeZ: info.max_group_size[2],
        maxGroupCountX: info.max_group_count[0],
        maxGroupCountY: info.max_group_count[1],
        maxGroupCountZ: info.max_group_count[2],
        maxSharedLocalMemory: info.local_bytes,
        numSubGroupSizes: info.sub_group_sizes.len() as u32,
        subGroupSizes: std::array::from_fn(|index| info.sub_group_sizes.get(index).copied().unwrap_or(0)),
        ..Default::default()
    });
    Ok(())
}

pub fn zeDeviceGetModuleProperties(
    device: Ref<Device>,
    mut properties: Chained<ze_device_module_properties_t>,
) -> Result {
    let ieee = ZE_DEVICE_FP_FLAG_DENORM
        | ZE_DEVICE_FP_FLAG_INF_NAN
        | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST
        | ZE_DEVICE_FP_FLAG_FMA
        | ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT;
    let has_fp64 = device.has_fp64();
    properties.fill(ze_device_module_properties_t {
        spirvVersionSupported: ZE_MAKE_VERSION(1, spirv::NEWEST_MINOR_VERSION),
        flags: ZE_DEVICE_MODULE_FLAG_FP16
            | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS
            | ZE_DEVICE_MODULE_FLAG_FP64.only_if(has_fp64),
        fp16flags: ieee,
        fp32flags: ieee,
        fp64flags: ieee.only_if(has_fp64),
        maxArgumentsSize: MAX_ARGUMENT_BYTES as u32,
        ..Default::default()
    });
    if let Some(mut products) = properties.find::<ze_intel_device_module_dp_exp_properties_t>() {
        products.flags = ZE_INTEL_DEVICE_MODULE_EXP_FLAG_DPAS.only_if(device.info.like.is_some());
    }
    if let Some(mut atomics) = properties.find::<ze_float_atomic_ext_properties_t>() {
        let all = ze_device_fp_atomic_ext_flags_t::all();
        (atomics.fp16Flags, atomics.fp32Flags, atomics.fp64Flags) = (Default::default(), all, all.only_if(has_fp64));
    }
    Ok(())
}

pub fn zeDeviceGetCommandQueueGroupProperties(
    device: Ref<Device>,
    count: &mut u32,
    groups: Array<ze_command_queue_group_properties_t>,
) -> Result {
    groups.enumerate(count, &[()], |group, ()| {
        group.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE
            | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY
            | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
        group.maxMemoryFillPatternSize = device.info.max_fill_pattern;
        group.numQueues = device.queues();
    });
    Ok(())
}

pub fn zeDeviceGetMemoryProperties(
    device: Ref<Device>,
    count: &mut u32,
    memories: Array<ze_device_memory_properties_t>,
) -> Result {
    memories.enumerate(count, &[device.info], |memory, info| {
        memory.flags = Default::default();
        memory.maxClockRate = info.memory_clock_mhz;
        memory.maxBusWidth = info.memory_bus_bits;
        memory.totalSize = info.memory_bytes;
        memory.name = c_name(b"Main memory");
    });
    Ok(())
}

pub fn zeDeviceGetMemoryAccessProperties(
    device: Ref<Device>,
    mut properties: Chained<ze_device_memory_access_properties_t>,
) -> Result {
    let plain = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT;
    let all = plain | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC | ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC;
    let beyond_device = if config().without_host_atomics { plain } else { all };
    // Across PCI Express, a GPU's atomics on pinned memory are not atomic against the host's.
    let is_gpu = device.info.kind == ZE_DEVICE_TYPE_GPU;
    if let Some(profile) = device.info.like {
        // The host may not touch shared memory while a kernel runs.
        let exclusive = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
        let has_host_atomics = profile.has_host_atomics && !config().without_host_atomics;
        properties.fill(ze_device_memory_access_properties_t {
            hostAllocCapabilities: if has_host_atomics { exclusive } else { ZE_MEMORY_ACCESS_CAP_FLAG_RW },
            deviceAllocCapabilities: all,
            sharedSingleDeviceAllocCapabilities: exclusive,
            ..Default::default()
        });
        return Ok(());
    }
    properties.fill(ze_device_memory_access_properties_t {
        hostAllocCapabilities: beyond_device - ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC.only_if(is_gpu),
        deviceAllocCapabilities: all,
        sharedSingleDeviceAllocCapabilities: beyond_device,
        sharedCrossDeviceAllocCapabilities: beyond_device,
        sharedSystemAllocCapabilities: beyond_device.only_if(device.info.reaches_system_memory),
        ..Default::default()
    });
    Ok(())
}

pub fn zeDeviceGetCacheProperties(
    device: Ref<Device>,
    count: &mut u32,
    caches: Array<ze_device_cache_properties_t>,
) -> Result {
    caches.enumerate(count, &[device.info.cache_bytes], |cache, &size| {
        (cache.flags, cache.cacheSize) = (Default::default(), size)
    });
    Ok(())
}

fn can_reach(device: &Device, peer: &Device) -> bool {
    let has_link = || !config().without_peers && device.driver().backend.can_reach(device.index, peer.index);
    device.driver == peer.driver && (device.index == peer.index || has_link())
}

pub fn zeDeviceGetP2PProperties(
    device: Ref<Device>,
    peer: Ref<Device>,
    mut properties: Chained<ze_device_p2p_properties_t>,
) -> Result {
    let atomics = ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS.only_if(device.info.kind == ZE_DEVICE_TYPE_CPU);
    properties.flags = (ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS | atomics).only_if(can_reach(&device, &peer));
    Ok(())
}

pub fn zeDeviceCanAccessPeer(device: Ref<Device>, peer: Ref<Device>, answer: &mut ze_bool_t) -> Result {
    *answer = can_reach(&device, &peer).into();
    Ok(())
}

/// Faults belong to contexts here, so a device is always well.
pub fn zeDeviceGetStatus(_device: Ref<Device>) -> Result {
    Ok(())
}

pub fn zeDeviceGetGlobalTimestamps(device: Ref<Device>, host: &mut u64, ticks: &mut u64) -> Result {
    *ticks = device.driver().backend.timer(device.index)?;
    *host = crate::cpu::nanoseconds();
    Ok(())
}

pub fn zeDevicePciGetPropertiesExt(device: Ref<Device>, mut properties: Chained<ze_pci_ext_properties_t>) -> Result {
    let unsupported = || Error::new(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "the device is not on a PCI bus");
    properties.address = device.info.pci.ok_or_else(unsupported)?;
    properties.maxSpeed = ze_pci_speed_ext_t { genVersion: -1, width: -1, maxBandwidth: -1 };
    Ok(())
}

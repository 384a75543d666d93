//! Versions, devices and their settings.

use super::prelude::*;
use super::properties;
use crate::device::Teardown;
use crate::module::{architecture, final_architecture, required_architecture};

/// `HIP_VERSION` of the release whose ABI each soname follows.
const VERSION_5: i32 = 50_731_921;
const VERSION_6: i32 = 60_342_134;
const VERSION_7: i32 = 70_051_831;

const MAX_STACK_BYTES: usize = 128 << 10;

#[apply(entry)]
fn hipInit(flags: u32) -> Result {
    valid(flags == 0)?;
    store::visible().map(drop)
}

macro_rules! versions {
    ($($name:ident = $version:expr,)*) => {$(
        entry! { fn $name(version: Out<i32>) -> Result { version.set($version) } }
    )*};
}

versions! {
    hipDriverGetVersion = VERSION_6,
    hipRuntimeGetVersion = VERSION_6,
    v5_hipDriverGetVersion = VERSION_5,
    v5_hipRuntimeGetVersion = VERSION_5,
    v7_hipDriverGetVersion = VERSION_7,
    v7_hipRuntimeGetVersion = VERSION_7,
}

#[apply(entry)]
fn hipGetDeviceCount(count: Out<i32>) -> Result {
    count.set(0)?;
    count.set(store::visible()?.len() as i32)
}

#[apply(entry)]
pub fn hipGetDevice(ordinal: Out<i32>) -> Result {
    ordinal.set(Device::current()?.ordinal())
}

#[apply(entry)]
fn hipSetDevice(ordinal: i32) -> Result {
    store::by_ordinal(ordinal).map(Device::make_current)
}

/// Every device can be shared, so the first of the list is always the one to use.
#[apply(entry)]
fn hipSetValidDevices(ordinals: In<i32>, count: i32) -> Result {
    let count = usize::try_from(count).ok().filter(|&count| count <= store::visible().map_or(0, <[_]>::len));
    let devices = ordinals.slice(count.ok_or(Error::InvalidValue)?)?.iter().map(|&ordinal| store::by_ordinal(ordinal));
    if let Some(first) = devices.collect::<Result<Vec<_>>>()?.first() {
        first.make_current();
    }
    Ok(())
}

#[apply(entry)]
fn hipDeviceGet(device: Out<i32>, ordinal: i32) -> Result {
    device.require()?;
    device.set(store::by_ordinal(ordinal)?.ordinal())
}

#[apply(entry)]
pub fn hipDeviceSynchronize() -> Result {
    let device = Device::current()?;
    crate::stream::capture::refuse_device_wait(device)?;
    device.session_if_started().map_or(Ok(()), |session| session.synchronize())
}

pub fn reset(device: &Device) -> Result {
    if crate::host_pool::current_host_call_queue().is_some() {
        return Err(Error::IllegalState.because("a host function may not reset a device"));
    }
    device.tear_down(Teardown::Reset);
    Ok(())
}

#[apply(entry)]
fn hipDeviceReset() -> Result {
    reset(Device::current()?)
}

#[apply(entry)]
fn hipGetDevicePropertiesR0600(result: Out<hipDeviceProp_tR0600>, ordinal: i32) -> Result {
    result.require()?;
    result.set(properties::properties(store::by_ordinal(ordinal)?, final_architecture()))
}

#[apply(entry)]
fn hipGetDevicePropertiesR0000(result: Out<hipDeviceProp_tR0000>, ordinal: i32) -> Result {
    result.require()?;
    result.set(properties::old_properties(store::by_ordinal(ordinal)?, final_architecture()))
}

#[apply(entry)]
fn hipGetDeviceProperties(result: Out<hipDeviceProp_tR0000>, ordinal: i32) -> Result {
    hipGetDevicePropertiesR0000(result, ordinal)
}

#[apply(entry)]
fn hipDeviceGetAttribute(value: Out<i32>, attribute: u32, ordinal: i32) -> Result {
    value.require()?;
    value.set(properties::attribute(store::by_ordinal(ordinal)?, attribute)?)
}

/// Picks the first device that meets the most wishes. A field of 0 is met by all.
macro_rules! choose_device {
    ($($name:ident: $type:ty,)*) => {$(entry! {
        fn $name(ordinal: Out<i32>, wanted: In<$type>) -> Result {
            let wanted = wanted.get()?;
            let unmet = |device: &&&Device| {
                let has = properties::properties(device, architecture());
                let is_unmet = [
                    (has.major, has.minor) < (wanted.major, wanted.minor),
                    has.totalGlobalMem < wanted.totalGlobalMem,
                    has.sharedMemPerBlock < wanted.sharedMemPerBlock,
                    has.maxThreadsPerBlock < wanted.maxThreadsPerBlock,
                    has.multiProcessorCount < wanted.multiProcessorCount,
                    has.maxThreadsPerMultiProcessor < wanted.maxThreadsPerMultiProcessor,
                    has.clockRate < wanted.clockRate,
                    has.memoryClockRate < wanted.memoryClockRate,
                    has.memoryBusWidth < wanted.memoryBusWidth,
                    has.l2CacheSize < wanted.l2CacheSize,
                ];
                is_unmet.into_iter().filter(|&is_unmet| is_unmet).count()
            };
            ordinal.set(store::visible()?.iter().min_by_key(unmet).ok_or(Error::NoDevice)?.ordinal())
        }
    })*};
}

choose_device! {
    hipChooseDeviceR0600: hipDeviceProp_tR0600,
    hipChooseDeviceR0000: hipDeviceProp_tR0000,
    hipChooseDevice: hipDeviceProp_tR0000,
}

#[apply(entry)]
fn hipDeviceComputeCapability(major: Out<i32>, minor: Out<i32>, ordinal: i32) -> Result {
    store::by_ordinal(ordinal)?;
    minor.require()?;
    let architecture = final_architecture();
    major.set(architecture.major as i32).and_then(|()| minor.set(architecture.minor as i32))
}

#[apply(entry)]
fn hipDeviceGetName(name: Out<u8>, capacity: i32, ordinal: i32) -> Result {
    name.set_text(&store::by_ordinal(ordinal)?.hardware.name, capacity.max(0) as usize).map(drop)
}

/// For our hipRTC: the value of `--offload-arch` that fits this process. It is empty if any would.
#[apply(entry)]
fn __hipzeGetTarget(name: Out<u8>, capacity: usize) -> Result {
    name.set_text(&required_architecture().map(|it| it.to_string()).unwrap_or_default(), capacity).map(drop)
}

#[apply(entry)]
fn hipDeviceGetUuid(uuid: Out<[u8; 16]>, ordinal: i32) -> Result {
    uuid.set(store::by_ordinal(ordinal)?.hardware.uuid)
}

#[apply(entry)]
fn hipDeviceTotalMem(bytes: Out<usize>, ordinal: i32) -> Result {
    bytes.set(store::by_ordinal(ordinal)?.hardware.memory_bytes)
}

#[apply(entry)]
fn hipDeviceGetPCIBusId(text: Out<u8>, capacity: i32, ordinal: i32) -> Result {
    let [domain, bus, device] = store::by_ordinal(ordinal)?.hardware.pci;
    valid(text.set_text(&format!("{domain:04x}:{bus:02x}:{device:02x}.0"), capacity.max(0) as usize)?)
}

#[apply(entry)]
fn hipDeviceGetByPCIBusId(ordinal: Out<i32>, text: Text) -> Result {
    let text = text.string()?;
    let numbers = text.split('.').next().unwrap_or_default().split(':').map(|part| u32::from_str_radix(part, 16).ok());
    let address = match numbers.collect::<Option<Vec<_>>>().as_deref() {
        Some(&[domain, bus, device]) => [domain, bus, device],
        Some(&[bus, device]) => [0, bus, device],
        _ => return Err(Error::InvalidValue),
    };
    let found = store::visible()?.iter().find(|device| device.hardware.pci == address);
    ordinal.set(found.ok_or(Error::InvalidValue)?.ordinal())
}

pub fn set_flags(device: &Device, flags: u32) -> Result {
    let schedule = DeviceFlags::parse(flags)? & hipDeviceScheduleMask;
    valid(schedule.bits().count_ones() <= 1)?;
    device.settings.lock().flags = schedule;
    Ok(())
}

#[apply(entry)]
fn hipSetDeviceFlags(flags: u32) -> Result {
    set_flags(Device::current()?, flags)
}

#[apply(entry)]
pub fn hipGetDeviceFlags(flags: Out<u32>) -> Result {
    flags.set(Device::current()?.settings.lock().flags.bits())
}

#[apply(entry)]
pub fn hipDeviceSetCacheConfig(config: u32) -> Result {
    valid(config <= hipFuncCachePreferEqual)?;
    Device::current()?.settings.lock().cache_config = config;
    Ok(())
}

#[apply(entry)]
pub fn hipDeviceGetCacheConfig(config: Out<u32>) -> Result {
    config.set(Device::current()?.settings.lock().cache_config)
}

/// Banks have one size, so this changes nothing.
#[apply(entry)]
pub fn hipDeviceSetSharedMemConfig(config: u32) -> Result {
    Device::current()?;
    valid(config <= hipSharedMemBankSizeEightByte)
}

#[apply(entry)]
pub fn hipDeviceGetSharedMemConfig(config: Out<u32>) -> Result {
    Device::current()?;
    config.set(hipSharedMemBankSizeFourByte)
}

#[apply(entry)]
fn hipDeviceGetTexture1DLinearMaxWidth(width: Out<usize>, format: In<hipChannelFormatDesc>, ordinal: i32) -> Result {
    let most = properties::properties(store::by_ordinal(ordinal)?, architecture()).maxTexture1DLinear;
    crate::memory::array::element_bytes(format.get()?).and_then(|_| width.set(most as usize))
}

/// AMD's runtime compares the number as a signed one.
fn unknown_limit(limit: u32) -> Error {
    if (limit as i32) < 0 { Error::UnsupportedLimit } else { Error::InvalidValue }
}

#[apply(entry)]
fn hipDeviceGetLimit(value: Out<usize>, limit: u32) -> Result {
    let settings = Device::current()?.settings.lock().clone();
    value.set(match limit {
        hipLimitStackSize => settings.stack_bytes,
        hipLimitPrintfFifoSize => settings.printf_bytes,
        hipLimitMallocHeapSize => settings.heap_bytes,
        _ => return Err(unknown_limit(limit)),
    })
}

/// The heap and the printf buffer keep their sizes once a kernel has used them.
#[apply(entry)]
fn hipDeviceSetLimit(limit: u32, value: usize) -> Result {
    let device = Device::current()?;
    let (session, most) = (device.session()?, device.hardware.memory_bytes);
    let mut settings = device.settings.lock();
    let (setting, most, is_fixed) = match limit {
        hipLimitStackSize => (&mut settings.stack_bytes, MAX_STACK_BYTES, false),
        hipLimitPrintfFifoSize => (&mut settings.printf_bytes, most, session.output.get().is_some()),
        hipLimitMallocHeapSize => {
            (&mut settings.heap_bytes, most, session.heap.get().or(session.amd_heap.get()).is_some())
        }
        _ => return Err(unknown_limit(limit)),
    };
    valid(value <= most)?;
    if is_fixed && value != *setting {
        return Err(
            Error::InvalidValue.because("the heap and the printf buffer keep their size once a kernel has them")
        );
    }
    *setting = value;
    session.set_stack_limit(settings.stack_bytes as u32);
    Ok(())
}

//! Virtual memory management.

use super::pool::{grant, location};
use super::prelude::*;
use crate::memory::reserved::{self, Physical};
use crate::memory::{self, Kind};

/// `hipMemAllocationProp` before HIP 5.3.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct OldProperties {
    compressionType: u8,
    location: hipMemLocation,
    requestedHandleType: u32,
    r#type: u32,
    usage: u16,
    win32HandleMetaData: usize,
}

/// Reads either of HIP 5's layouts. The old one has its type where the new one has a pointer that only Windows uses.
fn read_either(properties: In<hipMemAllocationProp>) -> Result<hipMemAllocationProp> {
    match properties.cast().get()? {
        OldProperties { r#type: r#type @ hipMemAllocationTypePinned, location, requestedHandleType, .. } => {
            Ok(hipMemAllocationProp { r#type, location, requestedHandleType, ..Default::default() })
        }
        _ => properties.get(),
    }
}

fn device_for(properties: &hipMemAllocationProp) -> Result<&'static Device> {
    valid(properties.r#type == hipMemAllocationTypePinned)?;
    location(properties.location)
}

#[apply(entry)]
fn hipMemGetAllocationGranularity(bytes: Out<usize>, properties: In<hipMemAllocationProp>, option: u32) -> Result {
    granularity(bytes, properties.get()?, option)
}

#[apply(entry)]
fn v5_hipMemGetAllocationGranularity(bytes: Out<usize>, properties: In<hipMemAllocationProp>, option: u32) -> Result {
    granularity(bytes, read_either(properties)?, option)
}

fn granularity(bytes: Out<usize>, properties: hipMemAllocationProp, option: u32) -> Result {
    valid(option <= hipMemAllocationGranularityRecommended)?;
    bytes.set(reserved::granularity(&*device_for(&properties)?.session()?)?)
}

#[apply(entry)]
fn hipMemCreate(handle: Out<usize>, size: usize, properties: In<hipMemAllocationProp>, flags: u64) -> Result {
    create(handle, size, properties.get()?, flags)
}

#[apply(entry)]
fn v5_hipMemCreate(handle: Out<usize>, size: usize, properties: In<hipMemAllocationProp>, flags: u64) -> Result {
    create(handle, size, read_either(properties)?, flags)
}

fn create(handle: Out<usize>, size: usize, properties: hipMemAllocationProp, flags: u64) -> Result {
    valid(!handle.is_null() && flags == 0)?;
    let device = device_for(&properties)?;
    super::ipc::is_shared(properties.requestedHandleType)?;
    handle.set(Physical::create(&device.session()?, size, properties)?)
}

#[apply(entry)]
fn hipMemRelease(handle: usize) -> Result {
    Physical::get(handle).map(|memory| memory.release_reference())
}

#[apply(entry)]
fn hipMemRetainAllocationHandle(handle: Out<usize>, address: usize) -> Result {
    handle.require()?;
    handle.set(memory::find_range(address, 1)?.reserved()?.at(address, 0)?.0.retain()?)
}

#[apply(entry)]
fn hipMemGetAllocationPropertiesFromHandle(properties: Out<hipMemAllocationProp>, handle: usize) -> Result {
    properties.set(Physical::get(handle)?.properties)
}

#[apply(entry)]
fn v5_hipMemGetAllocationPropertiesFromHandle(properties: Out<hipMemAllocationProp>, handle: usize) -> Result {
    let new @ hipMemAllocationProp { r#type, location, requestedHandleType, .. } = Physical::get(handle)?.properties;
    if crate::hip5::minor()? >= 3 {
        return properties.set(new);
    }
    properties.cast().set(OldProperties { r#type, location, requestedHandleType, ..Default::default() })
}

#[apply(entry)]
fn hipMemAddressReserve(pointer: Out<usize>, size: usize, alignment: usize, hint: usize, flags: u64) -> Result {
    valid(!pointer.is_null() && flags == 0)?;
    pointer.set(reserved::reserve(&Device::current()?.session()?, size, alignment, hint)?)
}

#[apply(entry)]
fn hipMemAddressFree(address: usize, size: usize) -> Result {
    let allocation = memory::find_range(address, size)?;
    valid(allocation.size == size && allocation.reserved()?.is_empty())?;
    memory::free(address, &[Kind::Reserved])
}

#[apply(entry)]
fn hipMemMap(address: usize, size: usize, offset: usize, handle: usize, flags: u64) -> Result {
    valid(offset == 0 && flags == 0)?;
    memory::find_range(address, size)?.reserved()?.map(address, size, &Physical::get(handle)?)
}

#[apply(entry)]
fn hipMemUnmap(address: usize, size: usize) -> Result {
    let allocation = memory::find_range(address, size)?;
    let reserved = allocation.reserved()?;
    allocation.wait_for_users()?;
    reserved.unmap(address, size)
}

#[apply(entry)]
fn hipMemSetAccess(address: usize, size: usize, list: In<hipMemAccessDesc>, count: usize) -> Result {
    let allocation = memory::find_range(address, size)?;
    valid(count != 0)?;
    let (reserved, owner) = (allocation.reserved()?, allocation.session_at(address).device);
    list.slice(count)?
        .iter()
        .try_for_each(|access| reserved.set_access(address, size, grant(access, owner)?, access.flags))
}

#[apply(entry)]
fn hipMemGetAccess(flags: Out<u64>, at: In<hipMemLocation>, address: usize) -> Result {
    let ordinal = location(at.get()?)?.ordinal();
    flags.set(memory::find_range(address, 1)?.reserved()?.at(address, ordinal)?.1.into())
}

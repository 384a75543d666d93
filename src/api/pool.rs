//! Stream-ordered allocation.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::prelude::*;
use crate::device::pool::{Pool, Sharing};

/// The device that a `hipMemLocation` names.
pub fn location(location: hipMemLocation) -> Result<&'static Device> {
    valid(location.r#type == hipMemLocationTypeDevice)?;
    store::by_ordinal(location.id).remap(Error::InvalidDevice, Error::InvalidValue)
}

/// Checks that a device may be given this access to `owner`'s memory.
pub fn grant(access: &hipMemAccessDesc, owner: &Device) -> Result<i32> {
    let device = location(access.location)?;
    valid(
        [hipMemAccessFlagsProtNone, hipMemAccessFlagsProtRead, hipMemAccessFlagsProtReadWrite].contains(&access.flags),
    )?;
    if device != owner {
        ensure(device.reaches(owner), Error::InvalidDevice)?;
        device.session()?.uses_peer_memory.store(true, Ordering::Relaxed);
    }
    Ok(device.ordinal())
}

fn stream_of(handle: usize) -> Result<Arc<Stream>> {
    Stream::get(handle).remap(Error::ContextIsDestroyed, Error::InvalidHandle)
}

fn allocate(pointer: Out<usize>, size: usize, pool: &Arc<Pool>, stream: &Arc<Stream>) -> Result {
    pointer.set(0)?;
    valid(pool.sharing != Sharing::Imported)?;
    if size == 0 {
        return Ok(());
    }
    let mut address = 0;
    enqueue(stream, Operation::Allocate { pool, size, address: &mut address })?;
    pointer.set(address)
}

#[apply(entry)]
fn hipMallocAsync(pointer: Out<usize>, size: usize, stream: usize) -> Result {
    let stream = stream_of(stream)?;
    allocate(pointer, size, &stream.session.current_pool()?, &stream)
}

#[apply(entry)]
fn hipMallocFromPoolAsync(pointer: Out<usize>, size: usize, pool: usize, stream: usize) -> Result {
    allocate(pointer, size, &Pool::get(pool)?, &stream_of(stream)?)
}

#[apply(entry)]
fn hipFreeAsync(address: usize, stream: usize) -> Result {
    let stream = stream_of(stream)?;
    if address == 0 { Ok(()) } else { enqueue(&stream, Operation::Free(address)) }
}

#[apply(entry)]
fn hipMemPoolCreate(pool: Out<usize>, properties: In<hipMemPoolProps>) -> Result {
    let properties = properties.get()?;
    valid(!pool.is_null() && properties.allocType == hipMemAllocationTypePinned)?;
    let device = location(properties.location)?;
    let is_shared = properties.handleTypes & hipMemHandleTypePosixFileDescriptor != 0;
    let sharing = if is_shared { Sharing::Exportable } else { Sharing::Private };
    pool.set(Pool::create(&device.session()?, properties.maxSize, sharing)?.handle)
}

#[apply(entry)]
fn hipMemPoolDestroy(pool: usize) -> Result {
    let pool = Pool::get(pool)?;
    let (default, current) = (pool.session.default_pool()?, pool.session.current_pool()?);
    valid(pool.handle != default.handle)?;
    if pool.handle == current.handle {
        pool.session.set_current_pool(default)?;
    }
    pool.destroy();
    Ok(())
}

#[apply(entry)]
fn hipDeviceGetDefaultMemPool(pool: Out<usize>, ordinal: i32) -> Result {
    pool.set(store::by_ordinal(ordinal)?.session()?.default_pool()?.handle)
}

#[apply(entry)]
fn hipDeviceGetMemPool(pool: Out<usize>, ordinal: i32) -> Result {
    let device = store::by_ordinal(ordinal).remap(Error::InvalidDevice, Error::InvalidValue)?;
    pool.set(device.session()?.current_pool()?.handle)
}

#[apply(entry)]
fn hipDeviceSetMemPool(ordinal: i32, pool: usize) -> Result {
    let (device, pool) =
        (store::by_ordinal(ordinal).remap(Error::InvalidDevice, Error::InvalidValue)?, Pool::get(pool)?);
    ensure(pool.session.device == device, Error::InvalidDevice)?;
    valid(pool.sharing != Sharing::Imported)?;
    pool.session.set_current_pool(pool.clone())
}

/// Only devices have pools.
fn owner(at: In<hipMemLocation>, allocation_type: u32) -> Result<i32> {
    valid(allocation_type == hipMemAllocationTypePinned)?;
    location(at.get()?).map(Device::ordinal)
}

#[apply(entry)]
fn hipMemGetMemPool(pool: Out<usize>, at: In<hipMemLocation>, allocation_type: u32) -> Result {
    hipDeviceGetMemPool(pool, owner(at, allocation_type)?)
}

#[apply(entry)]
fn hipMemSetMemPool(at: In<hipMemLocation>, allocation_type: u32, pool: usize) -> Result {
    hipDeviceSetMemPool(owner(at, allocation_type)?, pool)
}

#[apply(entry)]
fn hipMemPoolTrimTo(pool: usize, bytes: usize) -> Result {
    Pool::get(pool).map(|pool| _ = pool.trim_to(bytes))
}

#[apply(entry)]
fn hipMemPoolGetAttribute(pool: usize, attribute: u32, value: Out<u64>) -> Result {
    let pool = Pool::get(pool)?;
    let settings = pool.settings(|settings| settings.clone());
    value.set(match attribute {
        hipMemPoolReuseFollowEventDependencies..=hipMemPoolReuseAllowInternalDependencies => {
            return value.cast::<i32>().set(settings.reuse[attribute as usize - 1].into());
        }
        hipMemPoolAttrReleaseThreshold => settings.release_threshold,
        hipMemPoolAttrReservedMemCurrent => pool.usage.reserved.now() as u64,
        hipMemPoolAttrReservedMemHigh => pool.usage.reserved.peak() as u64,
        hipMemPoolAttrUsedMemCurrent => pool.usage.used.now() as u64,
        hipMemPoolAttrUsedMemHigh => pool.usage.used.peak() as u64,
        _ => return Err(Error::InvalidValue),
    })
}

#[apply(entry)]
fn hipMemPoolSetAttribute(pool: usize, attribute: u32, value: In<u64>) -> Result {
    let pool = Pool::get(pool)?;
    match attribute {
        hipMemPoolReuseFollowEventDependencies..=hipMemPoolReuseAllowInternalDependencies => {
            let is_allowed = value.cast::<i32>().get()? != 0;
            pool.settings(|settings| settings.reuse[attribute as usize - 1] = is_allowed);
        }
        hipMemPoolAttrReleaseThreshold => pool.set_release_threshold(value.get()?),
        hipMemPoolAttrReservedMemHigh if value.get()? == 0 => pool.usage.reserved.reset_peak(),
        hipMemPoolAttrUsedMemHigh if value.get()? == 0 => pool.usage.used.reset_peak(),
        _ => return Err(Error::InvalidValue),
    }
    Ok(())
}

#[apply(entry)]
fn hipMemPoolSetAccess(pool: usize, list: In<hipMemAccessDesc>, count: usize) -> Result {
    let pool = Pool::get(pool)?;
    valid(!list.is_null())?;
    ensure(count <= store::exposed().count(), Error::InvalidDevice)?;
    for access in list.slice(count)? {
        if access.location.r#type == hipMemLocationTypeDevice {
            store::by_ordinal(access.location.id)?;
        }
        let ordinal = grant(access, pool.session.device)?;
        let is_owner = ordinal == pool.session.device.ordinal();
        ensure(!is_owner || access.flags == hipMemAccessFlagsProtReadWrite, Error::InvalidDevice)?;
        pool.settings(|settings| settings.access.insert(ordinal, access.flags));
    }
    Ok(())
}

#[apply(entry)]
fn hipMemPoolGetAccess(flags: Out<u32>, pool: usize, at: In<hipMemLocation>) -> Result {
    let (pool, device) = (Pool::get(pool)?, location(at.get()?)?);
    let default =
        if device == pool.session.device { hipMemAccessFlagsProtReadWrite } else { hipMemAccessFlagsProtNone };
    flags.set(pool.settings(|settings| settings.access.get(&device.ordinal()).copied()).unwrap_or(default))
}

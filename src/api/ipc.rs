//! Sharing memory, pools and events with other processes.

use std::os::fd::{IntoRawFd, OwnedFd};

use super::prelude::*;
use crate::device::pool::{Pool, Sharing};
use crate::event::Event;
use crate::ipc::{self, event::Name as EventName};
use crate::memory::reserved::Physical;
use crate::memory::{self, Kind};

/// `hipIpcMemHandle_t` and `hipMemPoolPtrExportData`: what [`memory::Allocation::export`] gives.
#[repr(C)]
#[derive(Clone, Copy)]
struct MemoryName([u8; 64]);

/// A name has no room for an offset beside the driver's, so `address` is the start of its allocation.
fn export(name: Out<MemoryName>, address: usize, may_share: fn(&memory::Allocation) -> bool) -> Result {
    name.require()?;
    let allocation = memory::find_range(address, 1)?;
    valid(may_share(&allocation))?;
    if allocation.address != address {
        return Err(Error::InvalidValue.because("only the start of an allocation can be shared; send the offset apart"));
    }
    name.set(MemoryName(allocation.export()?))
}

#[apply(entry)]
fn hipIpcGetMemHandle(name: Out<MemoryName>, address: usize) -> Result {
    export(name, address, |allocation| allocation.kind == Kind::Device)
}

#[apply(entry)]
fn hipIpcOpenMemHandle(pointer: Out<usize>, name: MemoryName, flags: u32) -> Result {
    pointer.require()?;
    IpcMemFlags::parse(flags)?;
    pointer.set(memory::import(&Device::current()?.session()?, Kind::Imported, name.0)?.address)
}

#[apply(entry)]
fn hipIpcCloseMemHandle(address: usize) -> Result {
    memory::free(address, &[Kind::Imported])
}

#[apply(entry)]
fn hipIpcGetEventHandle(name: Out<EventName>, event: usize) -> Result {
    valid(!name.is_null() && event != 0)?;
    name.set(Event::get(event)?.shared.as_ref().ok_or(Error::InvalidConfiguration)?.name)
}

#[apply(entry)]
fn hipIpcOpenEventHandle(event: Out<usize>, name: EventName) -> Result {
    event.require()?;
    event.set(Event::open(Device::current()?.session()?, name)?)
}

/// Checks the `hipMemAllocationHandleType` that a pool or physical memory is made with, and returns whether it shares.
pub fn is_shared(handle_type: u32) -> Result<bool> {
    valid(handle_type <= hipMemHandleTypePosixFileDescriptor).map(|()| handle_type != hipMemHandleTypeNone)
}

fn give(result: Out<i32>, handle_type: u32, make: impl FnOnce() -> Result<OwnedFd>) -> Result {
    valid(!result.is_null() && is_shared(handle_type)?)?;
    result.set(make()?.into_raw_fd())
}

fn take(descriptor: i32, handle_type: u32) -> Result<OwnedFd> {
    valid(descriptor != 0 && is_shared(handle_type)?).and_then(|()| ipc::duplicate(descriptor))
}

#[apply(entry)]
fn hipMemPoolExportToShareableHandle(descriptor: Out<i32>, pool: usize, handle_type: u32, flags: u32) -> Result {
    let pool = Pool::get(pool)?;
    valid(flags == 0 && pool.sharing == Sharing::Exportable)?;
    give(descriptor, handle_type, || ipc::pool::export(pool.session.device))
}

#[apply(entry)]
fn hipMemPoolImportFromShareableHandle(pool: Out<usize>, handle: usize, handle_type: u32, flags: u32) -> Result {
    valid(!pool.is_null() && flags == 0)?;
    let owner = ipc::pool::import(take(handle as i32, handle_type)?)?;
    let imported = Pool::create(&owner.session()?, 0, Sharing::Imported)?;
    // As on AMD, each device that can reach the memory may use it.
    for device in store::visible()? {
        let location = hipMemLocation { r#type: hipMemLocationTypeDevice, id: device.ordinal() };
        let access = hipMemAccessDesc { location, flags: hipMemAccessFlagsProtReadWrite };
        if let Ok(ordinal) = super::pool::grant(&access, owner) {
            imported.settings(|settings| settings.access.insert(ordinal, access.flags));
        }
    }
    pool.set(imported.handle)
}

#[apply(entry)]
fn hipMemPoolExportPointer(name: Out<MemoryName>, address: usize) -> Result {
    export(name, address, |allocation| allocation.pool().is_some_and(|pool| pool.sharing == Sharing::Exportable))
}

#[apply(entry)]
fn hipMemPoolImportPointer(pointer: Out<usize>, pool: usize, name: In<MemoryName>) -> Result {
    let pool = Pool::get(pool)?;
    valid(!pointer.is_null() && pool.sharing == Sharing::Imported)?;
    pointer.set(memory::import(&pool.session, Kind::ImportedFromPool, name.get()?.0)?.address)
}

#[apply(entry)]
fn hipMemExportToShareableHandle(descriptor: Out<i32>, handle: usize, handle_type: u32, flags: u64) -> Result {
    let memory = Physical::get(handle)?;
    valid(flags == 0 && is_shared(memory.properties.requestedHandleType)?)?;
    give(descriptor, handle_type, || memory.export())
}

/// Some of AMD's releases take the descriptor itself and some its address. No address is as low as a descriptor.
#[apply(entry)]
fn hipMemImportFromShareableHandle(result: Out<usize>, handle: usize, handle_type: u32) -> Result {
    const LOWEST_ADDRESS: isize = 1 << 21;
    result.require()?;
    let descriptor = match handle as isize {
        // SAFETY: so high a value is the address of the program's descriptor.
        LOWEST_ADDRESS.. => unsafe { In::from_field(handle) }.get()?,
        _ => handle as i32,
    };
    result.set(Physical::import(&Device::current()?.session()?, take(descriptor, handle_type)?)?)
}

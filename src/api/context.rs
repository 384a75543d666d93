//! Contexts. As on AMD, each device has one, and every context made for it is that one.

use std::sync::Arc;

use super::prelude::*;
use super::{device, peer};
use crate::handle::{Kind, Table};
use crate::sync::{Mutex, Rank};
use crate::thread;

static CONTEXTS: Table<&'static Device> = Table::new(Kind::Context);

pub fn handle_of(device: &'static Device) -> Result<usize> {
    static CREATING: Mutex<()> = Mutex::new(Rank::ContextHandles, ());
    let _creating = CREATING.lock();
    let known = CONTEXTS.entries().into_iter().find(|(_, owner)| **owner == device);
    known.map_or_else(|| CONTEXTS.insert(Arc::new(device)), |(handle, _)| Ok(handle))
}

pub fn device_of(context: usize) -> Result<&'static Device> {
    CONTEXTS.get(context).map(|device| *device).ok_or(Error::InvalidContext)
}

/// Takes the top off the thread's stack, and makes the one below it current.
fn pop() -> Option<usize> {
    let (top, below) = thread::with_owned(|owned| (owned.contexts.pop(), owned.contexts.last().copied()));
    if let Some(device) = below.and_then(|below| device_of(below).ok()) {
        device.make_current();
    }
    top
}

#[apply(entry)]
fn hipCtxCreate(context: Out<usize>, flags: u32, ordinal: i32) -> Result {
    context.require()?;
    let device = store::by_ordinal(ordinal).remap(Error::InvalidDevice, Error::InvalidValue)?;
    device::set_flags(device, flags)?;
    let handle = handle_of(device)?;
    hipCtxPushCurrent(handle).and(context.set(handle))
}

#[apply(entry)]
fn hipCtxDestroy(context: usize) -> Result {
    valid(context != 0)?;
    device_of(context)?;
    if thread::with_owned(|owned| owned.contexts.last() == Some(&context)) {
        pop();
    }
    Ok(())
}

#[apply(entry)]
fn hipCtxPushCurrent(context: usize) -> Result {
    device_of(context)?.make_current();
    thread::with_owned(|owned| owned.contexts.push(context));
    Ok(())
}

#[apply(entry)]
fn hipCtxPopCurrent(context: Out<usize>) -> Result {
    context.set_optional(pop().ok_or(Error::InvalidContext)?);
    Ok(())
}

#[apply(entry)]
fn hipCtxSetCurrent(context: usize) -> Result {
    if context != 0 {
        device_of(context)?;
    }
    pop();
    if context == 0 { Ok(()) } else { hipCtxPushCurrent(context) }
}

#[apply(entry)]
fn hipCtxGetCurrent(context: Out<usize>) -> Result {
    context.set(handle_of(Device::current()?)?)
}

#[apply(entry)]
fn hipCtxGetDevice(ordinal: Out<i32>) -> Result {
    device::hipGetDevice(ordinal)
}

#[apply(entry)]
fn hipCtxGetFlags(flags: Out<u32>) -> Result {
    device::hipGetDeviceFlags(flags)
}

#[apply(entry)]
fn hipCtxSynchronize() -> Result {
    device::hipDeviceSynchronize()
}

#[apply(entry)]
fn hipCtxGetCacheConfig(config: Out<u32>) -> Result {
    device::hipDeviceGetCacheConfig(config)
}

#[apply(entry)]
fn hipCtxSetCacheConfig(config: u32) -> Result {
    device::hipDeviceSetCacheConfig(config)
}

#[apply(entry)]
fn hipCtxGetSharedMemConfig(config: Out<u32>) -> Result {
    device::hipDeviceGetSharedMemConfig(config)
}

#[apply(entry)]
fn hipCtxSetSharedMemConfig(config: u32) -> Result {
    device::hipDeviceSetSharedMemConfig(config)
}

#[apply(entry)]
fn hipCtxEnablePeerAccess(context: usize, flags: u32) -> Result {
    peer::enable(Device::current()?, device_of(context)?, flags)
}

#[apply(entry)]
fn hipCtxDisablePeerAccess(context: usize) -> Result {
    peer::disable(Device::current()?, device_of(context)?)
}

#[apply(entry)]
fn hipDevicePrimaryCtxRetain(context: Out<usize>, ordinal: i32) -> Result {
    let device = store::by_ordinal(ordinal)?;
    context.set(handle_of(device)?)?;
    device.session().map(drop)
}

/// The runtime API holds the context too, so it stays.
#[apply(entry)]
fn hipDevicePrimaryCtxRelease(ordinal: i32) -> Result {
    store::by_ordinal(ordinal).map(drop)
}

#[apply(entry)]
fn hipDevicePrimaryCtxReset(ordinal: i32) -> Result {
    device::reset(store::by_ordinal(ordinal)?)
}

#[apply(entry)]
fn hipDevicePrimaryCtxSetFlags(ordinal: i32, flags: u32) -> Result {
    let device = store::by_ordinal(ordinal)?;
    ensure(device.session_if_started().is_none(), Error::ContextAlreadyInUse)?;
    device::set_flags(device, flags)
}

#[apply(entry)]
fn hipDevicePrimaryCtxGetState(ordinal: i32, flags: Out<u32>, is_active: Out<i32>) -> Result {
    let device = store::by_ordinal(ordinal)?;
    flags.set_optional(device.settings.lock().flags.bits());
    is_active.set_optional(device.session_if_started().is_some().into());
    Ok(())
}

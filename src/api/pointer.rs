//! What the runtime knows about an address.

use std::sync::atomic::Ordering::Relaxed;

use super::context;
use super::prelude::*;
use crate::memory::{self, Allocation, Kind};

/// HIP 5's number for `hipMemoryTypeManaged`.
const OLD_MANAGED: u32 = 4;

/// `hipMemoryType` as HIP 5 numbers it. Managed memory is host memory, as before 5.7.
pub fn to_old_memory_type(memory_type: u32) -> u32 {
    match memory_type {
        hipMemoryTypeHost | hipMemoryTypeManaged => 0,
        hipMemoryTypeDevice => 1,
        hipMemoryTypeArray => 2,
        _ => 3,
    }
}

pub fn from_old_memory_type(memory_type: u32) -> u32 {
    let types =
        [hipMemoryTypeHost, hipMemoryTypeDevice, hipMemoryTypeArray, hipMemoryTypeUnified, hipMemoryTypeManaged];
    types.get(memory_type as usize).copied().unwrap_or(u32::MAX)
}

fn memory_type(allocation: &Allocation) -> u32 {
    match allocation.kind {
        kind if kind.is_managed() => hipMemoryTypeManaged,
        kind if kind.is_host() => hipMemoryTypeHost,
        _ => hipMemoryTypeDevice,
    }
}

fn attributes(allocation: &Allocation, address: usize) -> hipPointerAttribute_t {
    hipPointerAttribute_t {
        r#type: memory_type(allocation),
        device: allocation.session_at(address).device.ordinal(),
        devicePointer: address,
        hostPointer: if allocation.kind.is_host_visible() { address } else { 0 },
        isManaged: allocation.kind.is_managed().into(),
        allocationFlags: allocation.flags,
    }
}

#[apply(entry)]
fn hipPointerGetAttributes(result: Out<hipPointerAttribute_t>, address: usize) -> Result {
    valid(address != 0)?;
    let unregistered = hipPointerAttribute_t { device: hipInvalidDeviceId, ..Default::default() };
    result.set(memory::find(address).map_or(unregistered, |allocation| attributes(&allocation, address)))
}

#[apply(entry)]
fn v5_hipPointerGetAttributes(result: Out<hipPointerAttribute_t>, address: usize) -> Result {
    let new = attributes(&*memory::find_range(address, 1)?, address);
    let is_managed = new.r#type == hipMemoryTypeManaged && crate::hip5::minor()? >= 7;
    let r#type = if is_managed { OLD_MANAGED } else { to_old_memory_type(new.r#type) };
    result.set(hipPointerAttribute_t { r#type, ..new })
}

fn attribute(result: Out<u32>, attribute: u32, address: usize, is_hip_5: bool) -> Result {
    result.require()?;
    let spell_type = |memory_type| if is_hip_5 { to_old_memory_type(memory_type) } else { memory_type };
    if attribute == HIP_POINTER_ATTRIBUTE_MEMORY_TYPE && memory::array::Array::get(address).is_ok() {
        return result.set(spell_type(hipMemoryTypeArray));
    }
    let allocation = memory::find_range(address, 1)?;
    // Each answer has the size that AMD's runtime writes, since programs need not make room for more.
    let (kind, wide, flag) = (allocation.kind, result.cast::<usize>(), result.cast::<bool>());
    match attribute {
        HIP_POINTER_ATTRIBUTE_CONTEXT => wide.set(context::handle_of(allocation.session_at(address).device)?),
        // Unlike `hipPointerGetAttributes`, this has no type for managed memory in any release.
        HIP_POINTER_ATTRIBUTE_MEMORY_TYPE if kind.is_managed() => result.set(spell_type(hipMemoryTypeHost)),
        HIP_POINTER_ATTRIBUTE_MEMORY_TYPE => result.set(spell_type(memory_type(&allocation))),
        HIP_POINTER_ATTRIBUTE_DEVICE_POINTER => wide.set(address),
        HIP_POINTER_ATTRIBUTE_HOST_POINTER => valid(kind.is_host_visible()).and_then(|()| wide.set(address)),
        HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS => flag.set(allocation.is_synchronous.load(Relaxed)),
        HIP_POINTER_ATTRIBUTE_BUFFER_ID => result.set(allocation.id as u32),
        HIP_POINTER_ATTRIBUTE_IS_MANAGED => flag.set(kind.is_managed()),
        HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL => result.set(allocation.session_at(address).device.ordinal() as u32),
        HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE => result.set((kind == Kind::Device).into()),
        HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR => wide.set(allocation.range_at(address)?.start),
        // A size that needs 64 bits is of no use to a program that has only 32.
        HIP_POINTER_ATTRIBUTE_RANGE_SIZE => match allocation.range_at(address)?.len() {
            size if size <= u32::MAX as usize => result.set(size as u32),
            size => wide.set(size),
        },
        HIP_POINTER_ATTRIBUTE_MAPPED => flag.set(true),
        HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS => result.set(allocation.flags),
        HIP_POINTER_ATTRIBUTE_P2P_TOKENS
        | HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES
        | HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE => Err(Error::NotSupported),
        HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE => wide.set(allocation.pool().map_or(0, |pool| pool.handle)),
        _ => Err(Error::InvalidValue),
    }
}

fn several(count: u32, names: In<u32>, results: In<Out<u32>>, address: usize, is_hip_5: bool) -> Result {
    valid(count != 0)?;
    (0..count as usize).try_for_each(|index| match (results.at(index)?, names.at(index)?) {
        // Unlike the single query, this one answers that there is none.
        (result, HIP_POINTER_ATTRIBUTE_HOST_POINTER) if !memory::find_range(address, 1)?.kind.is_host_visible() => {
            result.cast().set(0usize)
        }
        (result, name) => attribute(result, name, address, is_hip_5),
    })
}

#[apply(entry)]
fn hipPointerGetAttribute(result: Out<u32>, name: u32, address: usize) -> Result {
    attribute(result, name, address, false)
}

#[apply(entry)]
fn v5_hipPointerGetAttribute(result: Out<u32>, name: u32, address: usize) -> Result {
    attribute(result, name, address, true)
}

#[apply(entry)]
fn hipDrvPointerGetAttributes(count: u32, names: In<u32>, results: In<Out<u32>>, address: usize) -> Result {
    several(count, names, results, address, false)
}

#[apply(entry)]
fn v5_hipDrvPointerGetAttributes(count: u32, names: In<u32>, results: In<Out<u32>>, address: usize) -> Result {
    several(count, names, results, address, true)
}

#[apply(entry)]
fn hipPointerSetAttribute(value: In<u8>, name: u32, address: usize) -> Result {
    valid(name == HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS && address != 0)?;
    let is_on = value.get()? != 0;
    memory::find(address).ok_or(Error::InvalidDevicePointer)?.is_synchronous.store(is_on, Relaxed);
    Ok(())
}

#[apply(entry)]
fn hipMemGetAddressRange(base: Out<usize>, size: Out<usize>, address: usize) -> Result {
    let range = memory::find(address).and_then(|found| found.range_at(address).ok()).ok_or(Error::NotFound)?;
    base.set_optional(range.start);
    size.set_optional(range.len());
    Ok(())
}

#[apply(entry)]
fn hipMemPtrGetInfo(address: usize, size: Out<usize>) -> Result {
    size.set(if address == 0 { 0 } else { memory::find_range(address, 1)?.range_at(address)?.len() })
}

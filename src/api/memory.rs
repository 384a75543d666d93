//! Allocation and registration.

use super::prelude::*;
use crate::device::limits::PITCH_ALIGNMENT;
use crate::memory::graph::GraphMemory;
use crate::memory::{self, Kind};
use crate::stream::capture;

fn allocate(result: Out<usize>, kind: Kind, size: usize, flags: u32) -> Result {
    result.set(0)?;
    capture::refuse_unsafe_call()?;
    let session = Device::current()?.session()?;
    if size == 0 { Ok(()) } else { result.set(memory::allocate(&session, kind, size, flags)?.address) }
}

#[apply(entry)]
fn hipMalloc(pointer: Out<usize>, size: usize) -> Result {
    allocate(pointer, Kind::Device, size, 0)
}

#[apply(entry)]
fn hipExtMallocWithFlags(pointer: Out<usize>, size: usize, flags: u32) -> Result {
    valid(flags <= hipDeviceMallocContiguous)?;
    if flags == hipMallocSignalMemory {
        // The host reads and writes a signal.
        return valid(size == 8).and_then(|()| allocate(pointer, Kind::Pinned, size, 0));
    }
    allocate(pointer, Kind::Device, size, flags)
}

#[apply(entry)]
fn hipHostMalloc(pointer: Out<usize>, size: usize, flags: u32) -> Result {
    valid(!HostMallocFlags::parse(flags)?.contains(hipHostMallocCoherent | hipHostMallocNonCoherent))?;
    allocate(pointer, Kind::Pinned, size, flags)
}

#[apply(entry)]
fn hipHostAlloc(pointer: Out<usize>, size: usize, flags: u32) -> Result {
    hipHostMalloc(pointer, size, flags)
}

#[apply(entry)]
fn hipMallocHost(pointer: Out<usize>, size: usize) -> Result {
    hipHostMalloc(pointer, size, 0)
}

#[apply(entry)]
fn hipMemAllocHost(pointer: Out<usize>, size: usize) -> Result {
    hipHostMalloc(pointer, size, 0)
}

#[apply(entry)]
fn hipMallocManaged(pointer: Out<usize>, size: usize, flags: u32) -> Result {
    valid(size != 0 && [hipMemAttachGlobal, hipMemAttachHost].contains(&flags))?;
    allocate(pointer, Kind::Managed, size, flags)
}

/// Returns the pitch.
fn allocate_rows(pointer: Out<usize>, width: usize, height: usize, depth: usize) -> Result<usize> {
    let pitch = width.checked_next_multiple_of(PITCH_ALIGNMENT).ok_or(Error::InvalidValue)?;
    let size = pitch.saturating_mul(height).saturating_mul(depth);
    allocate(pointer, Kind::Device, size, 0).map(|()| if size == 0 { 0 } else { pitch })
}

#[apply(entry)]
fn hipMallocPitch(pointer: Out<usize>, pitch: Out<usize>, width: usize, height: usize) -> Result {
    pitch.require()?;
    pitch.set(allocate_rows(pointer, width, height, 1)?)
}

#[apply(entry)]
fn hipMemAllocPitch(pointer: Out<usize>, pitch: Out<usize>, width: usize, height: usize, element_bytes: u32) -> Result {
    valid(width != 0 && height != 0 && [4, 8, 16].contains(&element_bytes))?;
    hipMallocPitch(pointer, pitch, width, height)
}

#[apply(entry)]
fn hipMalloc3D(result: Out<hipPitchedPtr>, extent: hipExtent) -> Result {
    // The address is the structure's first field.
    let pitch = allocate_rows(result.cast(), extent.width, extent.height, extent.depth)?;
    result.set(hipPitchedPtr { ptr: result.cast().get()?, pitch, xsize: extent.width, ysize: extent.height })
}

#[apply(entry)]
pub fn hipFree(address: usize) -> Result {
    if address == 0 {
        // Programs start the runtime this way.
        return Device::current()?.session().map(drop);
    }
    capture::refuse_unsafe_call()?;
    if let Ok(memory) = GraphMemory::at(address) {
        memory::starting_at(address)?.wait_for_users()?;
        return valid(memory.mark_freed());
    }
    memory::free(address, &[Kind::Device, Kind::Managed, Kind::Pinned, Kind::Pooled, Kind::ImportedFromPool])
}

#[apply(entry)]
fn hipHostFree(address: usize) -> Result {
    capture::refuse_unsafe_call()?;
    if address == 0 { Ok(()) } else { memory::free(address, &[Kind::Pinned, Kind::Managed]) }
}

#[apply(entry)]
fn hipFreeHost(address: usize) -> Result {
    hipHostFree(address)
}

#[apply(entry)]
fn hipHostRegister(address: usize, size: usize, flags: u32) -> Result {
    HostRegisterFlags::parse(flags)?;
    valid(address != 0 && size != 0)?;
    memory::register::register(&Device::current()?.session()?, address, size, flags)
}

#[apply(entry)]
fn hipHostUnregister(address: usize) -> Result {
    valid(address != 0)?;
    memory::free(address, &[Kind::Registered]).remap(Error::InvalidValue, Error::HostMemoryNotRegistered)
}

#[apply(entry)]
fn hipHostGetDevicePointer(result: Out<usize>, address: usize, flags: u32) -> Result {
    valid(flags == 0 && memory::find_range(address, 1)?.kind.is_host_visible())?;
    result.set(address)
}

#[apply(entry)]
fn hipHostGetFlags(flags: Out<u32>, address: usize) -> Result {
    let allocation = memory::find_range(address, 1)?;
    valid(allocation.kind.is_host())?;
    flags.set(allocation.flags)
}

#[apply(entry)]
fn hipMemGetInfo(free: Out<usize>, total: Out<usize>) -> Result {
    let usage = memory::usage(&*Device::current()?.session()?);
    free.set_optional(usage.0);
    total.set_optional(usage.1);
    Ok(())
}

//! Memory of all kinds. CUDA's addresses are the same on the host and on every GPU.

use std::collections::BTreeMap;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::sync::Mutex;

use hipze_system::mappings;
use level_zero_sys::*;

use super::cuda::{self, Access, AllocationProperties, Handle, IpcHandle, attribute};
use super::freeing::Freed;
use super::{Gpu, all_gpus};
use crate::error::{Error, Result, ensure, lock};
use crate::memory::{Memory, MemoryKind, Physical};

/// What every CUDA allocation is aligned to.
const NATURAL_ALIGN: usize = 256;

/// The starts and ends of registered ranges.
static REGISTERED: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

/// The bytes from `address` to where a registered range next starts or ends.
pub fn bytes_to_next_boundary(address: usize) -> usize {
    let ranges = lock(&REGISTERED);
    let end = ranges.range(..=address).next_back().map(|(_, &end)| end).filter(|&end| end > address);
    end.or_else(|| ranges.range(address + 1..).next().map(|(&start, _)| start)).unwrap_or(usize::MAX) - address
}

enum Source {
    Allocated { size: usize, kind: MemoryKind },
    Registered,
    OtherProcess,
    Reserved(usize),
}

struct Block {
    gpu: &'static Gpu,
    source: Source,
    /// What CUDA returned, before it was aligned.
    base: usize,
    align: usize,
}

impl Memory for Block {
    fn address(&self) -> usize {
        self.base.next_multiple_of(self.align)
    }

    fn export(&self) -> Result<[u8; 64]> {
        let message = "memory aligned to more than 256 bytes cannot be shared";
        ensure(self.address() == self.base, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, message)?;
        let _entered = self.gpu.enter()?;
        let mut handle = IpcHandle([0; 64]);
        call!(cuIpcGetMemHandle(&mut handle, self.base))?;
        Ok(handle.0)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let Ok(_entered) = self.gpu.enter() else { return };
        match self.source {
            Source::Allocated { size, kind } => self.gpu.freeing.free(Freed { base: self.base, size, kind }),
            Source::Registered => {
                lock(&REGISTERED).remove(&self.base);
                status!(cuMemHostUnregister(self.base));
            }
            Source::OtherProcess => _ = status!(cuIpcCloseMemHandle(self.base)),
            Source::Reserved(size) => _ = status!(cuMemAddressFree(self.base, size)),
        }
    }
}

pub fn allocate(gpu: &'static Gpu, kind: MemoryKind, size: usize, align: usize) -> Result<Box<dyn Memory>> {
    let _entered = gpu.enter()?;
    let size = size.saturating_add(align.saturating_sub(NATURAL_ALIGN));
    let allocate = || match kind {
        MemoryKind::Host => get!(cuMemHostAlloc(size, cuda::HOST_PORTABLE_MAPPED)),
        MemoryKind::Device => get!(cuMemAlloc_v2(size)),
        MemoryKind::Shared => get!(cuMemAllocManaged(size, cuda::ATTACH_GLOBAL)),
    };
    let base = gpu.freeing.take(kind, size).map_or_else(|| gpu.allocate(allocate), Ok)?;
    let source = Source::Allocated { size, kind };
    Ok(Box::new(Block { gpu, source, base, align }))
}

pub fn register(gpu: &'static Gpu, address: usize, size: usize) -> Result<Box<dyn Memory>> {
    let _entered = gpu.enter()?;
    let is_same: u32 = get!(cuDeviceGetAttribute(attribute::CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, gpu.device))?;
    ensure(is_same != 0, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "the GPU cannot map host memory at its own address")?;
    let register = |flags: u32| call!(cuMemHostRegister_v2(address, size, cuda::HOST_PORTABLE_MAPPED | flags));
    // The pages decide, not the program's flag, since a range that it only reads may share one with a range that it
    // writes.
    register(0).or_else(|error| {
        if mappings::has_read_only_pages(address, size) { register(cuda::HOST_REGISTER_READ_ONLY) } else { Err(error) }
    })?;
    lock(&REGISTERED).insert(address, address + size);
    Ok(Box::new(Block { gpu, source: Source::Registered, base: address, align: 1 }))
}

pub fn import(gpu: &'static Gpu, handle: &[u8; 64]) -> Result<(Box<dyn Memory>, usize)> {
    let _entered = gpu.enter()?;
    let base = get!(cuIpcOpenMemHandle_v2(IpcHandle(*handle), cuda::IPC_LAZY_PEER_ACCESS))
        .map_err(|error| Error::invalid(error.message))?;
    let block = Block { gpu, source: Source::OtherProcess, base, align: 1 };
    let (mut start, mut size) = (0, 0);
    call!(cuMemGetAddressRange_v2(&mut start, &mut size, base))?;
    Ok((Box::new(block), start + size - base))
}

pub fn reserve(gpu: &'static Gpu, hint: usize, size: usize) -> Result<Box<dyn Memory>> {
    let _entered = gpu.enter()?;
    let base = get!(cuMemAddressReserve(size, 0, hint, 0))?;
    Ok(Box::new(Block { gpu, source: Source::Reserved(size), base, align: 1 }))
}

struct Pages {
    gpu: &'static Gpu,
    handle: Handle,
    descriptor: Mutex<Option<OwnedFd>>,
}

/// `CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR`.
const DESCRIPTOR: u32 = 1;

pub fn create_physical(gpu: &'static Gpu, size: usize, is_shared: bool) -> Result<Box<dyn Physical>> {
    let _entered = gpu.enter()?;
    let (kind, location_kind) = (cuda::ALLOCATION_PINNED, cuda::LOCATION_DEVICE);
    let handle_types = if is_shared { DESCRIPTOR } else { 0 };
    let properties = AllocationProperties { kind, handle_types, location_kind, device: gpu.device, reserved: [0; 2] };
    let handle = gpu.allocate(|| get!(cuMemCreate(size, &properties, 0)))?;
    Ok(Box::new(Pages { gpu, handle, descriptor: Mutex::default() }))
}

pub fn import_physical(gpu: &'static Gpu, descriptor: OwnedFd) -> Result<Box<dyn Physical>> {
    let _entered = gpu.enter()?;
    let handle = get!(cuMemImportFromShareableHandle(descriptor.as_raw_fd() as usize, DESCRIPTOR))
        .map_err(|error| Error::invalid(error.message))?;
    Ok(Box::new(Pages { gpu, handle, descriptor: Mutex::new(Some(descriptor)) }))
}

impl Physical for Pages {
    fn export(&self) -> Result<RawFd> {
        let (_entered, mut kept) = (self.gpu.enter()?, lock(&self.descriptor));
        if let Some(descriptor) = &*kept {
            return Ok(descriptor.as_raw_fd());
        }
        let descriptor = get!(cuMemExportToShareableHandle(self.handle, DESCRIPTOR, 0))?;
        // SAFETY: CUDA has opened it for us.
        *kept = Some(unsafe { OwnedFd::from_raw_fd(descriptor) });
        Ok(descriptor)
    }

    fn map(&self, address: usize, size: usize, offset: usize) -> Result {
        let _entered = self.gpu.enter()?;
        call!(cuMemMap(address, size, offset, self.handle, 0))
    }

    fn set_access(&self, address: usize, size: usize, access: ze_memory_access_attribute_t) -> Result {
        let _entered = self.gpu.enter()?;
        let flags = match access {
            ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE => 3,
            ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY => 1,
            _ => 0,
        };
        let users = all_gpus().iter().filter(|gpu| std::ptr::eq(*gpu, self.gpu) || gpu.can_reach(self.gpu));
        let grant = |gpu: &Gpu| Access { location_kind: cuda::LOCATION_DEVICE, device: gpu.device, flags };
        let grants: Vec<Access> = users.map(grant).collect();
        call!(cuMemSetAccess(address, size, grants.as_ptr(), grants.len()))
    }

    fn unmap(&self, address: usize, size: usize) -> Result {
        let _entered = self.gpu.enter()?;
        call!(cuMemUnmap(address, size))
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        status!(cuMemRelease(self.handle));
    }
}

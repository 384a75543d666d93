//! Allocations, registered pages and virtual memory. Whoever drops one has waited for the work that uses it.

use std::ffi::c_void;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::ptr::{null, null_mut};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use level_zero_sys::*;

use super::{Context, Device, Handle, call};
use crate::error::{Error, Result, ensure};

/// What HIP promises of every allocation.
pub const ALIGNMENT: usize = 256;

pub struct Memory {
    pub context: Arc<Context>,
    pub address: usize,
    pub size: usize,
    origin: Origin,
    /// What [`Self::export`] gave.
    name: OnceLock<[u8; 64]>,
}

enum Origin {
    Allocated,
    /// Shared memory, which has been made resident on this device's peers.
    Shared(&'static Device),
    /// Registered the old way.
    Imported,
    /// Opened from another process's handle.
    Opened,
}

/// Lifts the driver's limit on one allocation, where `size` is past it.
fn relaxed_limits(device: &Device, size: usize) -> Result<Option<ze_relaxed_allocation_limits_exp_desc_t>> {
    if size <= device.max_allocation {
        return Ok(None);
    }
    let names = [ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, ZE_RELAXED_ALLOCATION_LIMITS_EXT_NAME];
    ensure(names.iter().any(|name| device.driver.has_extension(name)), Error::OutOfMemory)?;
    let flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
    Ok(Some(ze_relaxed_allocation_limits_exp_desc_t { flags, ..Default::default() }))
}

fn chain<T>(extension: &Option<T>) -> *const c_void {
    extension.as_ref().map_or(null(), |extension| std::ptr::from_ref(extension).cast())
}

/// No size may be 0.
impl Memory {
    pub fn device(context: &Arc<Context>, device: &Device, size: usize) -> Result<Self> {
        ensure(size <= device.memory_bytes, Error::OutOfMemory)?;
        let limits = relaxed_limits(device, size)?;
        let description = ze_device_mem_alloc_desc_t { pNext: chain(&limits), ..Default::default() };
        // SAFETY: the handles are valid, and the descriptors outlive the call.
        let memory = Self::make(context, size, Origin::Allocated, |out| unsafe {
            call!(context, zeMemAllocDevice(context.handle.0, &description, size, ALIGNMENT, device.handle.0, out))
        })?;
        context.make_resident_on_peers(&device.peers, memory.address, size).map(|()| memory)
    }

    pub fn host(context: &Arc<Context>, device: &Device, size: usize, write_combined: bool) -> Result<Self> {
        let limits = relaxed_limits(device, size)?;
        let flags = ZE_HOST_MEM_ALLOC_FLAG_BIAS_WRITE_COMBINED.only_if(write_combined);
        let description = ze_host_mem_alloc_desc_t { pNext: chain(&limits), flags, ..Default::default() };
        // SAFETY: the context is valid, and the descriptors outlive the call.
        Self::make(context, size, Origin::Allocated, |out| unsafe {
            call!(context, zeMemAllocHost(context.handle.0, &description, size, ALIGNMENT, out))
        })
    }

    pub fn shared(context: &Arc<Context>, device: &'static Device, size: usize) -> Result<Self> {
        let limits = relaxed_limits(device, size)?;
        let on_device = ze_device_mem_alloc_desc_t { pNext: chain(&limits), ..Default::default() };
        let (on_host, owner) = (Default::default(), device.handle.0);
        // SAFETY: the handles are valid, and the descriptors outlive the call.
        let memory = Self::make(context, size, Origin::Shared(device), |out| unsafe {
            call!(context, zeMemAllocShared(context.handle.0, &on_device, &on_host, size, ALIGNMENT, owner, out))
        })?;
        context.make_resident_on_peers(&device.peers, memory.address, size).map(|()| memory)
    }

    /// Lets devices reach whole pages of the program's, at the same addresses. Mappings may not overlap.
    pub fn register(context: &Arc<Context>, address: usize, size: usize) -> Result<Self> {
        let driver = context.driver;
        let devices = if driver.has_resident_memory() { Vec::new() } else { driver.device_handles() };
        // Intel's driver maps pages for its first device only, but imports them for all.
        let prefers_import = devices.len() > 1 && driver.can_import_memory();
        if prefers_import || !driver.has_extension(ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME) {
            let memory = Self::make(context, size, Origin::Imported, |out| {
                *out = address as _;
                // SAFETY: the driver is valid, and the program vouches for the pages.
                let result = unsafe { driver.functions.zexDriverImportExternalPointer(driver.handle.0, *out, size) };
                context.check("zexDriverImportExternalPointer", result)
            })?;
            return devices
                .into_iter()
                .try_for_each(|device| context.make_resident(device, address, size))
                .map(|()| memory);
        }
        let pages = ze_external_memmap_sysmem_ext_desc_t {
            pSystemMemory: address as _,
            size: size as u64,
            ..Default::default()
        };
        let description = ze_host_mem_alloc_desc_t { pNext: (&raw const pages).cast(), ..Default::default() };
        // SAFETY: the context is valid, the descriptors outlive the call, and the program vouches for the pages.
        let memory = Self::make(context, size, Origin::Allocated, |out| unsafe {
            call!(context, zeMemAllocHost(context.handle.0, &description, size, 1, out))
        })?;
        ensure(memory.address == address, Error::MapFailed).map(|()| memory)
    }

    /// A name for this device memory that another process can [`Self::open`].
    pub fn export(&self) -> Result<[u8; 64]> {
        if let Some(&name) = self.name.get() {
            return Ok(name);
        }
        let name = self.new_name()?;
        self.context.exported.lock().insert(self.context.allocation_properties(self.address).id);
        Ok(*self.name.get_or_init(|| name))
    }

    fn new_name(&self) -> Result<[u8; 64]> {
        let mut handle = ze_ipc_mem_handle_t::default();
        // SAFETY: the allocation is this context's.
        unsafe { call!(self.context, zeMemGetIpcHandle(self.context.handle.0, self.address as _, &mut handle)) }?;
        Ok(handle.data.map(|byte| byte as u8))
    }

    /// Intel's driver cuts small allocations from a pool, and they share the pool's ID and one counted name. Freeing
    /// any of them lowers the count, so one that has no name takes a count first, to keep its neighbours' open.
    fn spare_names_of_neighbours(&self) {
        let context = &self.context;
        if self.name.get().is_none() && !context.exported.lock().is_empty() {
            let id = context.allocation_properties(self.address).id;
            let has_named_neighbour = context.exported.lock().contains(&id);
            // A failure leaves only that risk.
            let _ = has_named_neighbour.then(|| self.new_name());
        }
    }

    pub fn open(context: &Arc<Context>, device: &Device, name: [u8; 64]) -> Result<Self> {
        let handle = ze_ipc_mem_handle_t { data: name.map(|byte| byte as _) };
        let (mut base, mut size) = (null_mut(), 0);
        // SAFETY: the handles are valid, and the driver checks the name.
        unsafe {
            let mut memory = Self::make(context, 0, Origin::Opened, |out| {
                call!(context, zeMemOpenIpcHandle(context.handle.0, device.handle.0, handle, Default::default(), out))
            })?;
            call!(context, zeMemGetAddressRange(context.handle.0, memory.address as _, &mut base, &mut size))?;
            // The driver may have opened a whole pool, of which this is a part.
            memory.size = base as usize + size - memory.address;
            Ok(memory)
        }
    }

    fn make(
        context: &Arc<Context>,
        size: usize,
        origin: Origin,
        allocate: impl FnOnce(&mut *mut c_void) -> Result,
    ) -> Result<Self> {
        let mut address = null_mut();
        allocate(&mut address)?;
        Ok(Self { context: context.clone(), address: address as usize, size, origin, name: OnceLock::new() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let (context, address) = (&self.context, self.address as *mut c_void);
        let driver = context.driver;
        // SAFETY: the memory came from the matching call, and no work uses it.
        let _ = unsafe {
            match self.origin {
                Origin::Allocated => {
                    self.spare_names_of_neighbours();
                    call!(context, zeMemFree(context.handle.0, address))
                }
                Origin::Shared(device) => {
                    // Intel's driver would go on moving it to the device. A peer that never had it gives an error.
                    for peer in &device.peers {
                        context.api().zeContextEvictMemory(context.handle.0, peer.0, address, self.size);
                    }
                    call!(context, zeMemFree(context.handle.0, address))
                }
                Origin::Opened => call!(context, zeMemCloseIpcHandle(context.handle.0, address)),
                Origin::Imported => context.check(
                    "zexDriverReleaseImportedPointer",
                    driver.functions.zexDriverReleaseImportedPointer(driver.handle.0, address),
                ),
            }
        };
    }
}

impl Context {
    /// Whether `address` lies in memory that the program allocated in this context by itself.
    pub fn knows(&self, address: usize) -> bool {
        self.memory_type(address) != ZE_MEMORY_TYPE_UNKNOWN
    }

    /// Whether `address` lies in pages that were registered the old way, which count as no allocation.
    pub(super) fn has_imported(&self, address: usize) -> bool {
        let (functions, driver) = (&self.driver.functions, self.driver.handle.0);
        // SAFETY: the driver is valid, and any address may be asked about.
        unsafe {
            functions.zexDriverGetHostPointerBaseAddress(driver, address as _, &mut null_mut()) == ZE_RESULT_SUCCESS
        }
    }

    fn make_resident(&self, device: ze_device_handle_t, address: usize, size: usize) -> Result {
        // SAFETY: the handles are valid, and the driver knows the range.
        unsafe { call!(self, zeContextMakeMemoryResident(self.handle.0, device, address as _, size)) }
    }

    /// Lets the kernels of these devices reach another's memory. An adopted context may lack some of them, and a driver
    /// may not share each kind of memory, neither of which concerns a program that uses one device.
    fn make_resident_on_peers(&self, peers: &[Handle<_ze_device_handle_t>], address: usize, size: usize) -> Result {
        peers.iter().try_for_each(|peer| match self.make_resident(peer.0, address, size) {
            Err(Error::InvalidValue | Error::NotSupported) => Ok(()),
            result => result,
        })
    }

    pub(super) fn memory_type(&self, address: usize) -> ze_memory_type_t {
        self.allocation_properties(address).r#type
    }

    fn allocation_properties(&self, address: usize) -> ze_memory_allocation_properties_t {
        let mut properties = ze_memory_allocation_properties_t::default();
        // SAFETY: the context is valid, and any address may be asked about. After a failure the type stays unknown.
        unsafe { self.api().zeMemGetAllocProperties(self.handle.0, address as _, &mut properties, null_mut()) };
        properties
    }

    /// What a mapping of `size` bytes must be aligned to.
    pub fn page_size(&self, device: &Device, size: usize) -> Result<usize> {
        let mut page = 0;
        // SAFETY: the handles are valid.
        unsafe { call!(self, zeVirtualMemQueryPageSize(self.handle.0, device.handle.0, size, &mut page)) }?;
        Ok(page)
    }
}

/// Device memory without an address.
pub struct Physical {
    pub context: Arc<Context>,
    pub size: usize,
    device: &'static Device,
    handle: Handle<_ze_physical_mem_handle_t>,
    has_been_mapped: AtomicBool,
}

const DESCRIPTOR: ze_external_memory_type_flags_t = ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_FD;

impl Context {
    fn can_share_physical(&self) -> bool {
        self.driver.is_at_least(15) && self.api().zePhysicalMemGetProperties.is_some()
    }

    fn require_physical_sharing(&self) -> Result {
        match self.can_share_physical() {
            true => Ok(()),
            false => Err(Error::NotSupported.because("sharing physical memory needs Level Zero 1.15")),
        }
    }
}

impl Physical {
    /// Programs ask for sharing just in case, so a driver without it fails only at [`Self::descriptor`].
    pub fn new(context: &Arc<Context>, device: &'static Device, size: usize, is_shared: bool) -> Result<Self> {
        let export = ze_external_memory_export_desc_t { flags: DESCRIPTOR, ..Default::default() };
        Self::make(context, device, size, (is_shared && context.can_share_physical()).then_some(export))
    }

    pub fn import(context: &Arc<Context>, device: &'static Device, descriptor: BorrowedFd) -> Result<Self> {
        context.require_physical_sharing()?;
        let fd = descriptor.as_raw_fd();
        // SAFETY: the descriptor is open. One that cannot tell its size leaves that to the driver.
        let size = unsafe { libc::lseek(fd, 0, libc::SEEK_END) }.max(0) as usize;
        let import = ze_external_memory_import_fd_t { flags: DESCRIPTOR, fd, ..Default::default() };
        let made = Self::make(context, device, size, Some(import));
        // The validation layer refuses a size of 0 before the driver has seen the descriptor.
        let mut memory = made.map_err(|error| if size == 0 { Error::InvalidValue } else { error })?;
        memory.size = memory.properties(null_mut())?.size as usize;
        Ok(memory)
    }

    fn make<T>(context: &Arc<Context>, device: &'static Device, size: usize, extension: Option<T>) -> Result<Self> {
        let mut description = ze_physical_mem_desc_t { pNext: chain(&extension), size, ..Default::default() };
        let mut handle = null_mut();
        // SAFETY: the handles are valid, and the descriptors outlive the call.
        unsafe {
            call!(context, zePhysicalMemCreate(context.handle.0, device.handle.0, &mut description, &mut handle))
        }?;
        Ok(Self {
            context: context.clone(),
            size,
            device,
            handle: Handle(handle),
            has_been_mapped: AtomicBool::new(false),
        })
    }

    fn properties(&self, pNext: *mut c_void) -> Result<ze_physical_mem_properties_t> {
        let (context, mut properties) = (&self.context, ze_physical_mem_properties_t { pNext, ..Default::default() });
        // SAFETY: the handles are valid, and the callers here chain only what outlives the call.
        unsafe { call!(context, zePhysicalMemGetProperties(context.handle.0, self.handle.0, &mut properties)) }?;
        Ok(properties)
    }

    /// A file descriptor for [`Self::import`]. It stays the driver's.
    pub fn descriptor(&self) -> Result<i32> {
        self.context.require_physical_sharing()?;
        let mut export = ze_external_memory_export_fd_t { flags: DESCRIPTOR, fd: -1, ..Default::default() };
        self.properties((&raw mut export).cast()).map(|_| export.fd)
    }
}

impl Drop for Physical {
    fn drop(&mut self) {
        // SAFETY: each mapping holds its physical memory, so none is left.
        let _ = unsafe { call!(self.context, zePhysicalMemDestroy(self.context.handle.0, self.handle.0)) };
    }
}

/// Addresses without memory. Ranges given to its methods lie inside it, on page boundaries.
pub struct Reservation {
    pub context: Arc<Context>,
    pub address: usize,
    pub size: usize,
}

impl Reservation {
    pub fn new(context: &Arc<Context>, hint: usize, size: usize) -> Result<Self> {
        // Old validation layers refuse a null hint. A driver that cannot follow this one picks another address.
        let hint = if hint == 0 { 1 << 45 } else { hint };
        let mut address = null_mut();
        // SAFETY: the context is valid, and the hint is not dereferenced.
        unsafe { call!(context, zeVirtualMemReserve(context.handle.0, hint as _, size, &mut address)) }?;
        Ok(Self { context: context.clone(), address: address as usize, size })
    }

    /// Maps without access.
    pub fn map(&self, address: usize, size: usize, memory: &Physical, offset: usize) -> Result {
        let (context, access) = (&self.context, ZE_MEMORY_ACCESS_ATTRIBUTE_NONE);
        // SAFETY: the handles are valid, and the range is reserved.
        let mapped = unsafe {
            call!(context, zeVirtualMemMap(context.handle.0, address as _, size, memory.handle.0, offset, access))
        };
        if mapped == Err(Error::InvalidValue) && memory.has_been_mapped.load(Relaxed) {
            return Err(Error::NotSupported.because("this driver cannot map one physical allocation at two addresses"));
        }
        if mapped.is_err_and(|error| error != Error::InvalidValue) {
            // Intel's driver keeps a mapping that it could not make resident.
            // SAFETY: the context is valid, and nothing else is mapped in the range.
            unsafe { context.api().zeVirtualMemUnmap(context.handle.0, address as _, size) };
        }
        mapped?;
        memory.has_been_mapped.store(true, Relaxed);
        Ok(())
    }

    /// `memory` is what the range maps. Intel's driver maps it anew here, which the peers must learn.
    pub fn protect(&self, address: usize, size: usize, memory: &Physical, read: bool, write: bool) -> Result {
        let access = match (read, write) {
            (_, true) => ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE,
            (true, false) => ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY,
            (false, false) => ZE_MEMORY_ACCESS_ATTRIBUTE_NONE,
        };
        // SAFETY: the context is valid, and the range is reserved.
        unsafe {
            call!(self.context, zeVirtualMemSetAccessAttribute(self.context.handle.0, address as _, size, access))
        }?;
        self.context.make_resident_on_peers(&memory.device.peers, address, size)
    }

    pub fn unmap(&self, address: usize, size: usize) -> Result {
        // SAFETY: the context is valid, and no work uses the range.
        unsafe { call!(self.context, zeVirtualMemUnmap(self.context.handle.0, address as _, size)) }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: each mapping holds its reservation, so none is left.
        let _ = unsafe { call!(self.context, zeVirtualMemFree(self.context.handle.0, self.address as _, self.size)) };
    }
}

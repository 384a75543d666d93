//! Allocations, registered host memory and memory of other processes.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::prelude::*;
use super::{Context, Device, Driver, Reservation};
use crate::counters::Kind;
use crate::like::{migration, pool};
use crate::memory::{Memory, MemoryKind};
use crate::pages::page_size;

pub struct Allocation {
    pub address: usize,
    pub size: usize,
    pub kind: MemoryKind,
    /// Dropped before `memory`, so that a reservation's mappings go first.
    pub origin: Origin,
    pub device: Option<&'static Device>,
    /// The context's ID, or 0 for the driver's own.
    pub context: u64,
    pub uses: Arc<Uses>,
    /// A bit for each device on which it has been made resident.
    pub resident_on: AtomicU64,
    /// A bit for each kind of advice that has been given.
    pub advice: AtomicU64,
    id: u64,
    memory: Box<dyn Memory>,
}

pub enum Origin {
    Allocated,
    /// Through `zexDriverImportExternalPointer`.
    Imported,
    /// Through `zeMemAllocHost`, from the program's own pages.
    Mapped,
    OtherProcess,
    Reserved(Reservation),
}

/// A driver's allocations, by address.
#[derive(Default)]
pub struct Allocations(Mutex<BTreeMap<usize, Arc<Allocation>>>);

impl Allocations {
    pub fn insert(
        &self,
        memory: Box<dyn Memory>,
        size: usize,
        (kind, origin): (MemoryKind, Origin),
        context: u64,
        device: Option<&'static Device>,
    ) -> *mut c_void {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let (address, id) = (memory.address(), NEXT_ID.fetch_add(1, Relaxed));
        let (uses, resident_on, advice) = Default::default();
        let allocation =
            Allocation { address, size, kind, origin, device, context, uses, resident_on, advice, id, memory };
        Kind::Allocation.created();
        let _replaced = lock(&self.0).insert(address, Arc::new(allocation));
        address as *mut c_void
    }

    fn last_overlapping(&self, address: usize, size: usize) -> Option<Arc<Allocation>> {
        let map = lock(&self.0);
        let (_, last) = map.range(..address.saturating_add(size)).next_back()?;
        (last.address + last.size > address).then(|| last.clone())
    }

    pub fn find(&self, address: usize) -> Option<Arc<Allocation>> {
        self.last_overlapping(address, 1)
    }

    pub fn require(&self, address: usize) -> Result<Arc<Allocation>> {
        self.find(address).ok_or_else(|| Error::invalid(format!("{address:#x} is in no allocation")))
    }

    /// Removes the allocation that starts at `address`, if it has the origin that the call is for.
    pub fn remove(&self, context: u64, address: usize, is_for_call: fn(&Origin) -> bool) -> Result {
        let allocation = self.require(address)?;
        let is_right = allocation.address == address && is_for_call(&allocation.origin);
        ensure(is_right, ZE_RESULT_ERROR_INVALID_ARGUMENT, "this call cannot release that address")?;
        rule(|| allocation.context == context, ZE_RESULT_ERROR_INVALID_ARGUMENT, "memory of another context is freed")?;
        allocation.uses.ensure_none("memory is freed while a command uses it")?;
        let is_evicted = || config().like.is_empty() || allocation.resident_on.load(Relaxed) == 0;
        let message = "shared memory is freed while it is resident, so that later launches would still move it";
        rule(|| allocation.kind != MemoryKind::Shared || is_evicted(), ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, message)?;
        lock(&self.0).remove(&address);
        let spares_others = !allocation.is_pooled() || pool::free(address);
        let message = "freeing a small allocation has closed the IPC handle of another";
        rule(|| spares_others, ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, message)
    }

    pub fn remove_all(&self, context: u64) {
        let removed: Vec<_> = lock(&self.0).extract_if(.., |_, allocation| allocation.context == context).collect();
        drop(removed);
    }
}

impl Allocation {
    fn is_pooled(&self) -> bool {
        let is_small = self.kind == MemoryKind::Device && self.size <= pool::MAX_ALLOCATION;
        is_small && matches!(self.origin, Origin::Allocated) && !config().like.is_empty()
    }

    /// Whether a kernel's indirect-access flags can cover it. Intel's driver keeps a table for each device: another
    /// device's own and shared memory and imported pointers are not in it, and mapped pages are only in the first's.
    pub fn is_listed_for(&self, device: &Device, address: usize) -> bool {
        match self.origin {
            _ if device.info.like.is_none() => true,
            Origin::Imported => false,
            Origin::Mapped => device.index == 0,
            Origin::Reserved(ref reservation) => {
                reservation.device_at(address).is_none_or(|it| it.index == device.index)
            }
            _ => self.kind == MemoryKind::Host || self.device.is_none_or(|owner| owner.index == device.index),
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.kind == MemoryKind::Shared && !config().like.is_empty() {
            migration::remove(self.address);
        }
        Kind::Allocation.destroyed();
    }
}

fn allocate(
    context: &Context,
    kind: MemoryKind,
    device: Option<&Device>,
    (size, align): (usize, usize),
    relaxed: Option<Chained<ze_relaxed_allocation_limits_exp_desc_t>>,
) -> Result<*mut c_void> {
    let device = device.map(|device| context.member(device)).transpose()?;
    let owner = device.unwrap_or(context.driver.devices[0]);
    ensure(size != 0, ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "the size is 0")?;
    ensure(align == 0 || align.is_power_of_two(), ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT, "no power of two")?;
    let is_relaxed = relaxed.is_some_and(|desc| desc.flags.contains(ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE));
    let is_allowed = is_relaxed || size as u64 <= owner.max_allocation();
    ensure(is_allowed, ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "the size is over the device's maximum")?;
    let memory = context.driver.backend.allocate(kind, owner.index, size, align.max(1))?;
    if kind == MemoryKind::Shared && context.driver.like.is_some() {
        migration::add(memory.address(), size);
    }
    Ok(context.driver.allocations.insert(memory, size, (kind, Origin::Allocated), context.id.number, device))
}

fn register(driver: &Driver, context: u64, address: usize, size: usize, origin: Origin) -> Result<*mut c_void> {
    // Makes the test for overlap and the insertion one step.
    static REGISTERING: Mutex<()> = Mutex::new(());
    let _registering = lock(&REGISTERING);
    ensure(address != 0, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "the address is null")?;
    ensure(size != 0 && address.checked_add(size).is_some(), ZE_RESULT_ERROR_INVALID_SIZE, "the size is impossible")?;
    let is_whole = (address | size).is_multiple_of(page_size());
    ensure(is_whole, ZE_RESULT_ERROR_INVALID_ARGUMENT, "only whole pages can be registered")?;
    let is_free = driver.allocations.last_overlapping(address, size).is_none();
    ensure(is_free, ZE_RESULT_ERROR_OVERLAPPING_REGIONS, "the pages overlap memory that the driver knows")?;
    let memory = driver.backend.register(address, size)?;
    Ok(driver.allocations.insert(memory, size, (MemoryKind::Host, origin), context, None))
}

pub fn zeMemAllocShared(
    context: Ref<Context>,
    device_desc: Chained<ze_device_mem_alloc_desc_t>,
    host_desc: Chained<ze_host_mem_alloc_desc_t>,
    size: usize,
    align: usize,
    device: Option<Ref<Device>>,
    out: &mut *mut c_void,
) -> Result {
    let relaxed = device_desc.find().or_else(|| host_desc.find());
    *out = allocate(&context, MemoryKind::Shared, device.as_deref().map(|device| &**device), (size, align), relaxed)?;
    Ok(())
}

pub fn zeMemAllocDevice(
    context: Ref<Context>,
    desc: Chained<ze_device_mem_alloc_desc_t>,
    size: usize,
    align: usize,
    device: Ref<Device>,
    out: &mut *mut c_void,
) -> Result {
    *out = allocate(&context, MemoryKind::Device, Some(&device), (size, align), desc.find())?;
    Ok(())
}

pub fn zeMemAllocHost(
    context: Ref<Context>,
    desc: Chained<ze_host_mem_alloc_desc_t>,
    size: usize,
    align: usize,
    out: &mut *mut c_void,
) -> Result {
    *out = match desc.find::<ze_external_memmap_sysmem_ext_desc_t>() {
        Some(system) => {
            let is_offered = context.driver.offers(ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME);
            ensure(is_offered, ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION, "this API version cannot map system memory")?;
            register(
                context.driver,
                context.id.number,
                system.pSystemMemory as usize,
                system.size as usize,
                Origin::Mapped,
            )?
        }
        None => allocate(&context, MemoryKind::Host, None, (size, align), desc.find())?,
    };
    Ok(())
}

pub fn zeMemFree(context: Ref<Context>, address: usize) -> Result {
    ensure(address != 0, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "the address is null")?;
    context
        .driver
        .allocations
        .remove(context.id.number, address, |origin| matches!(origin, Origin::Allocated | Origin::Mapped))
}

pub fn zeMemGetAllocProperties(
    context: Ref<Context>,
    address: usize,
    mut properties: Chained<ze_memory_allocation_properties_t>,
    device: Option<&mut ze_device_handle_t>,
) -> Result {
    let mut owner = None;
    properties.fill(Default::default());
    if let Some(allocation) = context.driver.allocations.find(address) {
        (properties.r#type, owner) = match (&allocation.origin, allocation.kind) {
            // Intel's driver does not count these as allocations.
            (Origin::Imported, _) => (ZE_MEMORY_TYPE_UNKNOWN, None),
            (Origin::Reserved(reservation), _) => match reservation.device_at(address) {
                Some(device) => (ZE_MEMORY_TYPE_DEVICE, Some(device)),
                None => (ZE_MEMORY_TYPE_UNKNOWN, None),
            },
            (_, MemoryKind::Host) => (ZE_MEMORY_TYPE_HOST, None),
            (_, MemoryKind::Device) => (ZE_MEMORY_TYPE_DEVICE, allocation.device),
            (_, MemoryKind::Shared) => (ZE_MEMORY_TYPE_SHARED, allocation.device),
        };
        properties.id = if allocation.is_pooled() { pool::ID } else { allocation.id };
        properties.pageSize = owner.map_or_else(page_size, |owner| owner.info.page_size) as u64;
    }
    if let Some(device) = device {
        *device = owner.map_or(std::ptr::null_mut(), handle_of);
    }
    Ok(())
}

pub fn zeMemGetAddressRange(
    context: Ref<Context>,
    address: usize,
    base: Option<&mut *mut c_void>,
    size: Option<&mut usize>,
) -> Result {
    let allocation = context.driver.allocations.require(address)?;
    let is_in_pool = matches!(allocation.origin, Origin::OtherProcess) && context.driver.like.is_some();
    let offset = if is_in_pool { pool::OFFSET } else { 0 };
    if let Some(base) = base {
        *base = (allocation.address - offset) as *mut c_void;
    }
    if let Some(size) = size {
        *size = offset + allocation.size + offset;
    }
    Ok(())
}

pub fn zeMemGetIpcHandle(context: Ref<Context>, address: usize, handle: &mut ze_ipc_mem_handle_t) -> Result {
    let allocation = context.driver.allocations.require(address)?;
    ensure(allocation.kind == MemoryKind::Device, ZE_RESULT_ERROR_INVALID_ARGUMENT, "this is not device memory")?;
    handle.data = allocation.memory.export()?.map(|byte| byte as _);
    if allocation.is_pooled() {
        pool::export(allocation.address);
    }
    Ok(())
}

/// A handle holds nothing that its allocation does not.
pub fn zeMemPutIpcHandle(_context: Ref<Context>, _handle: [u8; 64]) -> Result {
    Ok(())
}

pub fn zeMemOpenIpcHandle(
    context: Ref<Context>,
    device: Ref<Device>,
    handle: [u8; 64],
    _flags: ze_ipc_memory_flags_t,
    out: &mut *mut c_void,
) -> Result {
    let device = context.member(&device)?;
    let (memory, size) = context.driver.backend.import(device.index, &handle)?;
    let kind = (MemoryKind::Device, Origin::OtherProcess);
    *out = context.driver.allocations.insert(memory, size, kind, context.id.number, Some(device));
    Ok(())
}

pub fn zeMemCloseIpcHandle(context: Ref<Context>, address: usize) -> Result {
    context.driver.allocations.remove(context.id.number, address, |origin| matches!(origin, Origin::OtherProcess))
}

pub fn zexDriverImportExternalPointer(driver: Ref<Driver>, address: usize, size: usize) -> Result {
    register(&driver, 0, address, size, Origin::Imported).map(drop)
}

pub fn zexDriverReleaseImportedPointer(driver: Ref<Driver>, address: usize) -> Result {
    driver.allocations.remove(0, address, |origin| matches!(origin, Origin::Imported))
}

pub fn zexDriverGetHostPointerBaseAddress(
    driver: Ref<Driver>,
    address: usize,
    out: Option<&mut *mut c_void>,
) -> Result {
    let allocation = driver.allocations.require(address)?;
    let is_imported = matches!(allocation.origin, Origin::Imported);
    ensure(is_imported, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the address has not been imported")?;
    if let Some(out) = out {
        *out = allocation.address as *mut c_void;
    }
    Ok(())
}

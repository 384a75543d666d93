//! Reserved addresses, and the physical memory that is mapped to them.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::os::fd::BorrowedFd;

use super::prelude::*;
use super::{Allocation, Context, Device, Origin};
use crate::memory::{self, MemoryKind};

pub struct Physical {
    memory: Box<dyn memory::Physical>,
    device: &'static Device,
    size: usize,
    is_shared: bool,
}
object!(Physical, _ze_physical_mem_handle_t, Physical);

/// The mappings in a reserved range, by address.
#[derive(Default)]
pub struct Reservation(Mutex<BTreeMap<usize, Mapped>>);

struct Mapped {
    address: usize,
    size: usize,
    physical: Arc<Physical>,
    /// Of each page.
    access: Vec<u8>,
}

impl Drop for Mapped {
    fn drop(&mut self) {
        // This fails only once the device is lost, and the mapping with it.
        let _ = self.physical.memory.unmap(self.address, self.size);
    }
}

impl Reservation {
    pub fn device_at(&self, address: usize) -> Option<&'static Device> {
        overlapping(&mut lock(&self.0), address, 1).next().map(|mapped| mapped.physical.device)
    }
}

fn overlapping(
    mappings: &mut BTreeMap<usize, Mapped>,
    address: usize,
    size: usize,
) -> impl Iterator<Item = &mut Mapped> {
    let from_the_end = mappings.range_mut(..address + size).rev().map(|(_, mapped)| mapped);
    from_the_end.take_while(move |mapped| mapped.address + mapped.size > address)
}

fn page_size(context: &Context) -> usize {
    context.driver.devices[0].info.page_size
}

/// The page size of a mapping of `size` bytes.
fn page_size_for(context: &Context, size: usize) -> usize {
    let smallest = context.driver.like.and_then(|profile| profile.smallest_huge_page);
    if size.is_power_of_two() && smallest.is_some_and(|smallest| size >= smallest) { size } else { page_size(context) }
}

fn whole_pages(context: &Context, address: usize, size: usize) -> Result {
    ensure(size != 0, ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "the size is 0")?;
    let is_whole = (address | size).is_multiple_of(page_size(context));
    ensure(
        is_whole,
        ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
        "an address, size or offset is no multiple of the page size",
    )
}

/// Runs `action` on the mappings of the reservation that holds the range.
fn within<T>(
    context: &Context,
    address: usize,
    size: usize,
    action: impl FnOnce(&mut BTreeMap<usize, Mapped>) -> Result<T>,
) -> Result<T> {
    whole_pages(context, address, size)?;
    match &*context.driver.allocations.require(address)? {
        Allocation { origin: Origin::Reserved(reservation), address: start, size: reserved, .. }
            if size <= reserved - (address - start) =>
        {
            action(&mut lock(&reservation.0))
        }
        _ => Err(Error::invalid("the range is not inside one reservation")),
    }
}

fn known(access: ze_memory_access_attribute_t) -> Result<u8> {
    ensure(access <= ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY, ZE_RESULT_ERROR_INVALID_ENUMERATION, "unknown access")?;
    Ok(access as u8)
}

pub fn zeVirtualMemReserve(context: Ref<Context>, hint: usize, size: usize, out: &mut *mut c_void) -> Result {
    whole_pages(&context, 0, size)?;
    let memory = context.driver.backend.reserve(hint - hint % page_size(&context), size)?;
    let kind = (MemoryKind::Device, Origin::Reserved(Reservation::default()));
    *out = context.driver.allocations.insert(memory, size, kind, context.id.number, None);
    Ok(())
}

pub fn zeVirtualMemFree(context: Ref<Context>, address: usize, size: usize) -> Result {
    let allocations = &context.driver.allocations;
    ensure(allocations.require(address)?.size == size, ZE_RESULT_ERROR_INVALID_ARGUMENT, "not the reserved size")?;
    allocations.remove(context.id.number, address, |origin| matches!(origin, Origin::Reserved(_)))
}

pub fn zeVirtualMemQueryPageSize(context: Ref<Context>, _device: Ref<Device>, size: usize, out: &mut usize) -> Result {
    ensure(size != 0, ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "the size is 0")?;
    *out = page_size_for(&context, size);
    Ok(())
}

pub fn zeVirtualMemMap(
    context: Ref<Context>,
    address: usize,
    size: usize,
    physical: Ref<Physical>,
    offset: usize,
    access: ze_memory_access_attribute_t,
) -> Result {
    let pages = vec![known(access)?; size.min(physical.size) / page_size(&context)];
    context.member(physical.device)?;
    whole_pages(&context, offset, size)?;
    let is_aligned = address.is_multiple_of(page_size_for(&context, size));
    ensure(is_aligned, ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT, "the address is no multiple of the page size")?;
    let fits = offset.checked_add(size).is_some_and(|end| end <= physical.size);
    ensure(fits, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the range passes the end of the physical memory")?;
    let is_possible = context.driver.like.is_none() || Arc::strong_count(&physical) == 1;
    ensure(is_possible, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the physical memory is mapped already")?;
    within(&context, address, size, |mappings| {
        let is_free = overlapping(mappings, address, size).next().is_none();
        ensure(is_free, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the range is mapped already")?;
        physical.memory.map(address, size, offset)?;
        let mapped = Mapped { address, size, physical: physical.clone(), access: pages };
        physical.memory.set_access(address, size, access)?;
        mappings.insert(address, mapped);
        Ok(())
    })
}

pub fn zeVirtualMemUnmap(context: Ref<Context>, address: usize, size: usize) -> Result {
    within(&context, address, size, |mappings| {
        let is_inside =
            |mapped: &mut Mapped| mapped.address >= address && mapped.address + mapped.size <= address + size;
        let are_whole = overlapping(mappings, address, size).all(is_inside);
        ensure(are_whole, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the range cuts through a mapping")?;
        let count = mappings.extract_if(address..address + size, |_, _| true).count();
        ensure(count != 0, ZE_RESULT_ERROR_INVALID_ARGUMENT, "nothing is mapped there")
    })
}

pub fn zeVirtualMemSetAccessAttribute(
    context: Ref<Context>,
    address: usize,
    size: usize,
    access: ze_memory_access_attribute_t,
) -> Result {
    let (value, page) = (known(access)?, page_size(&context));
    let clip = |mapped: &Mapped| mapped.address.max(address)..(mapped.address + mapped.size).min(address + size);
    within(&context, address, size, |mappings| {
        let covered: usize = overlapping(mappings, address, size).map(|mapped| clip(mapped).len()).sum();
        ensure(covered == size, ZE_RESULT_ERROR_INVALID_ARGUMENT, "part of the range is not mapped")?;
        for mapped in overlapping(mappings, address, size) {
            let range = clip(mapped);
            mapped.physical.memory.set_access(range.start, range.len(), access)?;
            mapped.access[(range.start - mapped.address) / page..][..range.len() / page].fill(value);
        }
        Ok(())
    })
}

pub fn zeVirtualMemGetAccessAttribute(
    context: Ref<Context>,
    address: usize,
    size: usize,
    access: &mut ze_memory_access_attribute_t,
    same_bytes: &mut usize,
) -> Result {
    let page = page_size(&context);
    within(&context, address, size, |mappings| {
        let mut at = |address| {
            let mapped = overlapping(mappings, address, 1).next();
            mapped.map_or(0, |mapped| mapped.access[(address - mapped.address) / page].into())
        };
        *access = at(address);
        *same_bytes = (address..address + size).step_by(page).take_while(|&next| at(next) == *access).count() * page;
        Ok(())
    })
}

pub fn zePhysicalMemCreate(
    context: Ref<Context>,
    device: Ref<Device>,
    desc: Chained<ze_physical_mem_desc_t>,
    out: &mut ze_physical_mem_handle_t,
) -> Result {
    let device = context.member(&device)?;
    let on_host = desc.flags.contains(ZE_PHYSICAL_MEM_FLAG_ALLOCATE_ON_HOST);
    ensure(!on_host, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "physical memory lies on a device")?;
    let backend = context.driver.backend;
    *out = publish::<Physical>(match desc.find::<ze_external_memory_import_fd_t>() {
        Some(import) => {
            is_descriptor(import.flags)?;
            // SAFETY: the caller keeps its descriptor open during the call.
            let copy = (import.fd >= 0).then(|| unsafe { BorrowedFd::borrow_raw(import.fd) }.try_clone_to_owned().ok());
            let copy = copy.flatten().ok_or_else(|| Error::invalid("the file descriptor is not open"))?;
            let (memory, size) = backend.import_physical(device.index, copy)?;
            // A backend that does not tell the size checks each mapping by itself.
            Physical { memory, device, size: size.unwrap_or(device.info.memory_bytes as usize), is_shared: true }
        }
        None => {
            whole_pages(&context, 0, desc.size)?;
            let export = desc.find::<ze_external_memory_export_desc_t>().map(|export| is_descriptor(export.flags));
            let (size, is_shared) = (desc.size, export.transpose()?.is_some());
            Physical { memory: backend.create_physical(device.index, size, is_shared)?, device, size, is_shared }
        }
    });
    Ok(())
}

fn is_descriptor(flags: ze_external_memory_type_flags_t) -> Result {
    let is_it = flags == ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_FD;
    ensure(is_it, ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION, "memory is shared through opaque file descriptors only")
}

pub fn zePhysicalMemGetProperties(
    _context: Ref<Context>,
    physical: Ref<Physical>,
    mut properties: Chained<ze_physical_mem_properties_t>,
) -> Result {
    (properties.id, properties.size) = (Arc::as_ptr(&physical) as u64, physical.size as u64);
    if let Some(mut export) = properties.find::<ze_external_memory_export_fd_t>() {
        is_descriptor(export.flags)?;
        ensure(physical.is_shared, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the memory was not made for export")?;
        export.fd = physical.memory.export()?;
    }
    Ok(())
}

pub fn zePhysicalMemDestroy(_context: Ref<Context>, physical: Ref<Physical>) -> Result {
    let is_unmapped = || Arc::strong_count(&physical) == 1;
    rule(is_unmapped, ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, "physical memory is destroyed while it is mapped")?;
    physical.destroy();
    Ok(())
}

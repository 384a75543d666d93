//! Virtual memory management: reserved addresses, and the physical memory that the program maps there.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;

use super::{Allocation, Backing, Kind};
use crate::abi::*;
use crate::device::{Device, Resource, ResourceKey, Session, Stage};
use crate::error::{Error, Result, ensure, valid};
use crate::handle::{self, Table};
use crate::sync::{Mutex, Rank};
use crate::{ipc, ze};

/// Each handle is one reference. Mappings hold the memory too.
static PHYSICAL: Table<Physical> = Table::new(handle::Kind::Physical);

pub struct Physical {
    memory: ze::Physical,
    pub properties: hipMemAllocationProp,
    session: Arc<Session>,
    /// Its handle and the number of the program's references, while there are any.
    references: Mutex<Option<(usize, u32)>>,
    key: ResourceKey,
}

pub struct Reserved {
    /// By address.
    mappings: Mutex<BTreeMap<usize, Mapping>>,
    reservation: ze::Reservation,
}

struct Mapping {
    size: usize,
    memory: Arc<Physical>,
    /// `hipMemAccessFlags` by device ordinal.
    access: BTreeMap<i32, u32>,
}

/// The unit of all sizes and addresses. Smaller allocations may have smaller pages.
pub fn granularity(session: &Session) -> Result<usize> {
    session.context.page_size(session.device.hardware, 2 << 20)
}

impl Resource for Physical {
    fn key(&self) -> &ResourceKey {
        &self.key
    }

    fn release(&self) {
        if let Some((handle, _)) = *self.references.lock() {
            PHYSICAL.remove(handle);
        }
    }
}

impl Physical {
    pub fn create(session: &Arc<Session>, size: usize, properties: hipMemAllocationProp) -> Result<usize> {
        valid(size != 0 && size.is_multiple_of(granularity(session)?))?;
        let is_shared = properties.requestedHandleType != hipMemHandleTypeNone;
        let allocate = || ze::Physical::new(&session.context, session.device.hardware, size, is_shared);
        Self::create_handle(session, session.allocate_for_program(allocate)?, properties)
    }

    pub fn import(session: &Arc<Session>, descriptor: OwnedFd) -> Result<usize> {
        let properties = hipMemAllocationProp {
            r#type: hipMemAllocationTypePinned,
            requestedHandleType: hipMemHandleTypePosixFileDescriptor,
            location: hipMemLocation { r#type: hipMemLocationTypeDevice, id: session.device.ordinal() },
            ..Default::default()
        };
        let memory = ze::Physical::import(&session.context, session.device.hardware, descriptor.as_fd())?;
        Self::create_handle(session, memory, properties)
    }

    fn create_handle(session: &Arc<Session>, memory: ze::Physical, properties: hipMemAllocationProp) -> Result<usize> {
        Arc::new(Self {
            memory,
            properties,
            session: session.clone(),
            references: Mutex::new(Rank::PhysicalReferences, None),
            key: ResourceKey::default(),
        })
        .retain()
    }

    pub fn get(handle: usize) -> Result<Arc<Self>> {
        PHYSICAL.get(handle).ok_or(Error::InvalidValue)
    }

    pub fn export(&self) -> Result<OwnedFd> {
        ipc::duplicate(self.memory.descriptor()?)
    }

    pub fn retain(self: &Arc<Self>) -> Result<usize> {
        let mut references = self.references.lock();
        let (handle, count) = references.map_or_else(|| PHYSICAL.insert(self.clone()).map(|handle| (handle, 0)), Ok)?;
        if count == 0 {
            self.session.resources.add(Stage::Object, self.clone());
        }
        *references = Some((handle, count + 1));
        Ok(handle)
    }

    pub fn release_reference(&self) {
        let mut references = self.references.lock();
        *references = match *references {
            Some((handle, 1)) => {
                self.session.resources.remove(self);
                PHYSICAL.remove(handle).and(None)
            }
            others => others.map(|(handle, count)| (handle, count - 1)),
        };
    }
}

pub fn reserve(session: &Arc<Session>, size: usize, alignment: usize, hint: usize) -> Result<usize> {
    let page = granularity(session)?;
    valid(alignment == 0 || alignment.is_power_of_two())?;
    ensure(size != 0 && size.is_multiple_of(page), Error::OutOfMemory)?;
    // On some of Intel's GPUs a mapping of 8, 16 or 32 GiB is one page, and must start at a multiple of its size.
    let largest_page =
        if hint == 0 { session.context.page_size(session.device.hardware, 1 << size.ilog2())? } else { 0 };
    let alignment = alignment.max(page).max(largest_page);
    let padded = size.checked_add(alignment - page).ok_or(Error::OutOfMemory)?;
    let reservation = ze::Reservation::new(&session.context, hint, padded)?;
    let range = (reservation.address.next_multiple_of(alignment), size);
    // Drivers align a reservation to its pages.
    valid(range.0 + size <= reservation.address + padded)?;
    let reserved = Reserved { mappings: Mutex::new(Rank::Mappings, BTreeMap::new()), reservation };
    Ok(Allocation::create(session, Kind::Reserved, range, 0, Backing::Reserved(reserved)).address)
}

impl Allocation {
    pub fn reserved(&self) -> Result<&Reserved> {
        if let Backing::Reserved(reserved) = &self.backing { Ok(reserved) } else { Err(Error::InvalidValue) }
    }

    /// The session whose device has the memory at this address. A reservation can map any device's.
    #[inline]
    pub fn session_at(&self, address: usize) -> Cow<'_, Arc<Session>> {
        let mapped = self.reserved().and_then(|reserved| reserved.at(address, 0));
        mapped.map_or(Cow::Borrowed(&self.session), |(memory, _)| Cow::Owned(memory.session.clone()))
    }
}

/// The starts of the mappings that the range consists of, whole and without gaps.
fn mappings_covering(mappings: &BTreeMap<usize, Mapping>, address: usize, size: usize) -> Result<Vec<usize>> {
    let (mut starts, mut next) = (Vec::new(), address);
    while next < address + size {
        starts.push(next);
        next += mappings.get(&next).ok_or(Error::InvalidValue)?.size;
    }
    valid(size != 0 && next == address + size).map(|()| starts)
}

/// Callers have checked that each range lies inside the reservation.
impl Reserved {
    pub(super) fn mapping_at(&self, address: usize) -> Option<Range<usize>> {
        let mappings = self.mappings.lock();
        let (&start, mapping) = mappings.range(..=address).next_back()?;
        Some(start..start + mapping.size).filter(|range| range.contains(&address))
    }

    pub fn map(&self, address: usize, size: usize, memory: &Arc<Physical>) -> Result {
        let page = granularity(&memory.session)?;
        valid(size != 0 && size <= memory.memory.size && size.is_multiple_of(page) && address.is_multiple_of(page))?;
        valid(Arc::ptr_eq(&memory.memory.context, &self.reservation.context))?;
        let mut mappings = self.mappings.lock();
        valid(mappings.range(..address + size).next_back().is_none_or(|(start, last)| start + last.size <= address))?;
        self.reservation.map(address, size, &memory.memory, 0)?;
        mappings.insert(address, Mapping { size, memory: memory.clone(), access: BTreeMap::new() });
        Ok(())
    }

    pub fn unmap(&self, address: usize, size: usize) -> Result {
        let mut mappings = self.mappings.lock();
        for start in mappings_covering(&mappings, address, size)? {
            self.reservation.unmap(start, mappings[&start].size)?;
            mappings.remove(&start);
        }
        Ok(())
    }

    /// Level Zero has one protection for all devices, so each gets the widest that any was given.
    pub fn set_access(&self, address: usize, size: usize, device: i32, flags: u32) -> Result {
        let mut mappings = self.mappings.lock();
        mappings_covering(&mappings, address, size)?;
        for (&start, mapping) in mappings.range_mut(address..address + size) {
            let mut access = mapping.access.clone();
            access.insert(device, flags);
            let [before, widest] = [&mapping.access, &access].map(|access| access.values().copied().max());
            // Intel's driver may unmap the range for a moment, under the kernels that are using it.
            if widest != before {
                let write = widest == Some(hipMemAccessFlagsProtReadWrite);
                let read = widest != Some(hipMemAccessFlagsProtNone);
                self.reservation.protect(start, mapping.size, &mapping.memory.memory, read, write)?;
            }
            mapping.access = access;
        }
        Ok(())
    }

    /// The memory that is mapped at `address`, and how the device may use it.
    pub fn at(&self, address: usize, device: i32) -> Result<(Arc<Physical>, u32)> {
        let mappings = self.mappings.lock();
        let found = mappings.range(..=address).next_back().filter(|(start, mapping)| address < *start + mapping.size);
        let (_, mapping) = found.ok_or(Error::InvalidValue)?;
        Ok((mapping.memory.clone(), mapping.access.get(&device).copied().unwrap_or(hipMemAccessFlagsProtNone)))
    }

    pub fn is_empty(&self) -> bool {
        self.mappings.lock().is_empty()
    }

    /// Checks that every byte of the range is mapped, accessible, and within the reach of one device.
    pub(super) fn check_access(&self, address: usize, size: usize, device: &Device) -> Result {
        let (mappings, mut next) = (self.mappings.lock(), address);
        while next < address + size {
            let (start, mapping) = mappings.range(..=next).next_back().ok_or(Error::InvalidValue)?;
            valid(start + mapping.size > next && mapping.access.values().any(|&flags| flags != 0))?;
            if !device.reaches(mapping.memory.session.device) {
                return Err(Error::InvalidValue.because("the range maps memory of devices that have no link"));
            }
            next = start + mapping.size;
        }
        Ok(())
    }

    pub(super) fn mapping_boundary_within(&self, address: usize, size: usize) -> Option<usize> {
        self.mappings
            .lock()
            .range(address + 1..)
            .next()
            .map(|(&start, _)| start)
            .filter(|&start| start < address + size)
    }
}

impl Drop for Reserved {
    fn drop(&mut self) {
        for (start, mapping) in std::mem::take(self.mappings.get_mut()) {
            let _ = self.reservation.unmap(start, mapping.size);
        }
    }
}

//! Registered host memory. Drivers map whole pages, and each only once, while HIP registers any range of bytes.
//!
//! So a partly covered page at either end of a range is a mapping of its own, which neighbouring ranges share. With
//! pages of 0x1000 bytes, the range 0x1800..0x4100 has three mappings: 0x1000..0x2000, 0x2000..0x4000 and
//! 0x4000..0x5000. A later range 0x4100..0x4200 uses the last one too, and keeps it mapped.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use hipze_system::pages::{is_mapped, page_size};

use super::{Allocation, Backing, Kind};
use crate::device::Session;
use crate::error::{Error, Result, ensure, valid};
use crate::sync::{Mutex, Rank};
use crate::ze::Memory;

/// The pages that ranges cover in part, by their context and address.
static PARTIAL_PAGES: Mutex<BTreeMap<(usize, usize), Weak<Memory>>> = Mutex::new(Rank::PartialPages, BTreeMap::new());

/// The mappings behind one range, in address order.
pub struct Pages(Vec<Arc<Memory>>);

impl Drop for Pages {
    fn drop(&mut self) {
        // Under the lock, so that a page is unmapped before a neighbour maps it anew.
        let mut partial = PARTIAL_PAGES.lock();
        for mapping in self.0.drain(..).filter_map(Arc::into_inner) {
            partial.remove(&(Arc::as_ptr(&mapping.context) as usize, mapping.address));
        }
    }
}

pub fn register(session: &Arc<Session>, address: usize, size: usize, flags: u32) -> Result {
    let (context, page) = (&session.context, page_size());
    valid(is_mapped(address, size))?;
    let end = address + size;
    let (first, last) = (address / page * page, end.next_multiple_of(page));
    if !context.driver.can_register_memory() {
        return Err(Error::NotSupported.because("this Level Zero driver cannot register host memory"));
    }
    let mut boundaries = vec![first, address.next_multiple_of(page), end / page * page, last];
    boundaries.sort_unstable();
    boundaries.dedup();

    let mut pages = Pages(Vec::new());
    let mut partial = PARTIAL_PAGES.lock();
    ensure(!super::overlaps_any(address, size), Error::HostMemoryAlreadyRegistered)?;
    for piece in boundaries.windows(2) {
        let (start, length) = (piece[0], piece[1] - piece[0]);
        let key = (Arc::as_ptr(context) as usize, start);
        let known = partial.get(&key).and_then(Weak::upgrade);
        let mapping = known.map_or_else(|| Memory::register(context, start, length).map(Arc::new), Ok)?;
        if start < address || piece[1] > end {
            partial.insert(key, Arc::downgrade(&mapping));
        }
        pages.0.push(mapping);
    }
    let allocation = Allocation::create(session, Kind::Registered, (address, size), flags, Backing::Pages(pages));
    drop((partial, allocation));
    Ok(())
}

impl Pages {
    pub(super) fn mapping_boundary_within(&self, address: usize, size: usize) -> Option<usize> {
        self.0.iter().map(|mapping| mapping.address).find(|&boundary| boundary > address && boundary < address + size)
    }
}

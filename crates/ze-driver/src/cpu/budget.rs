//! How much memory the CPU devices may still hand out.
//!
//! All kinds of allocation, on all CPU devices, come out of the machine's memory, and so does whatever else runs. The
//! system counts a page only once it is touched, so an allocation's untouched pages are taken off what it calls
//! available. With 16 GiB in all, 4 held by others and 5 allocated of which 2 are touched, it says 10, and 7 are free.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, Mutex};

use hipze_system::host_memory::{HostMemory, Sampler};
use hipze_system::pages::resident_bytes;
use level_zero_sys::*;

use crate::error::{Error, Result, lock};
use crate::pages;

/// The memory that others use is rounded up by about this much, and that figure is kept while it stays close. So the
/// free memory moves by exactly what the program allocates, unless the rest of the machine changes much.
const MARGIN: u64 = 64 << 20;

static CHARGED: AtomicU64 = AtomicU64::new(0);
/// The sizes of the mappings that allocations lie in, by address.
static MAPPINGS: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

pub fn total() -> u64 {
    static TOTAL: LazyLock<u64> = LazyLock::new(|| {
        // SAFETY: this only reads a constant of the system.
        let physical = || unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) }.max(0) as u64 * pages::page_size() as u64;
        HostMemory::now().map_or_else(physical, |host| host.total)
    });
    *TOTAL
}

pub fn free() -> u64 {
    static OTHERS: Mutex<u64> = Mutex::new(0);
    let margin = MARGIN.min(total() / 64);
    let mut others = lock(&OTHERS);
    let measured = HostMemory::now().map_or(0, |host| total().saturating_sub(host.available + touched()));
    if !(measured..=measured + 2 * margin).contains(&others) {
        *others = measured + margin;
    }
    total().saturating_sub(*others + CHARGED.load(Relaxed))
}

fn touched() -> u64 {
    let mappings = lock(&MAPPINGS).clone();
    let resident: usize = mappings.into_iter().filter_map(|(address, size)| resident_bytes(address, size)).sum();
    (resident as u64).min(CHARGED.load(Relaxed))
}

/// Whether the system could back all of these bytes.
fn can_back(charged: u64) -> bool {
    let room = HostMemory::now().map_or(u64::MAX, |host| host.available + host.free_swap);
    charged <= room || charged <= room + touched()
}

/// An allocation's share, which goes back when it is dropped.
pub struct Charge(u64);

impl Charge {
    pub fn new(bytes: usize) -> Result<Self> {
        static SAMPLER: Sampler = Sampler::new();
        let bytes = bytes as u64;
        let charged = CHARGED.try_update(Relaxed, Relaxed, |sum| sum.checked_add(bytes).filter(|&sum| sum <= total()));
        let charge = charged.ok().map(|_| Self(bytes));
        charge
            .filter(|_| SAMPLER.admits(bytes, || can_back(CHARGED.load(Relaxed))))
            .ok_or_else(|| Error::new(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "the machine's memory is used up"))
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        CHARGED.fetch_sub(self.0, Relaxed);
    }
}

pub fn note_mapped(address: usize, size: usize) {
    lock(&MAPPINGS).insert(address, size);
}

pub fn note_unmapped(address: usize, size: usize) {
    lock(&MAPPINGS).extract_if(address..address + size, |_, _| true).for_each(drop);
}

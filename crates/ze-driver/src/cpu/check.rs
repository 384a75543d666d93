//! With `HIPZE_CPU_CHECK`, kernels ask before each access to memory, and a bad one is reported.
//!
//! Each allocation is followed by a gap, and a freed one stays out of use for a while, so that a stray address most
//! often lies in no live allocation.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ffi::CStr;
use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use hipze_code_object::cpu_abi::{AccessKind, Launch, Region, Site};

use super::budget::Charge;
use super::memory;
use crate::config::config;
use crate::error::{Result, lock};
use crate::memory::{Memory, MemoryKind};
use crate::pages::page_size;

/// A gap is as large as its allocation, within these bounds.
const GAP_BYTES: [usize; 2] = [1 << 10, 16 << 20];
/// So many freed allocations stay out of use, with so many bytes of addresses. Their pages go back to the system.
const MAX_FREED: usize = 1 << 14;
const MAX_FREED_BYTES: usize = 16 << 30;

static KNOWN: Mutex<Known> = Mutex::new(Known { ranges: BTreeMap::new(), freed: VecDeque::new(), freed_bytes: 0 });
/// Counts removed ranges. When it changes, a worker's cache of live ranges is stale.
static REMOVALS: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// A count of removals, and the starts and ends of ranges that were live at that count.
    static RECENT: Cell<(u64, [[usize; 2]; 4])> = const { Cell::new((0, [[0; 2]; 4])) };
    static HAS_REFUSED: Cell<bool> = const { Cell::new(false) };
}

struct Known {
    /// By their addresses.
    ranges: BTreeMap<usize, Range>,
    /// Oldest first, with their sizes.
    freed: VecDeque<(Box<dyn Memory>, usize)>,
    freed_bytes: usize,
}

#[derive(Clone, Copy)]
struct Range {
    size: usize,
    what: &'static str,
    is_freed: bool,
}

struct Watched {
    memory: Option<Box<dyn Memory>>,
    size: usize,
    /// If not, the driver did not allocate it, and cannot keep its addresses out of use after a free.
    is_allocated: bool,
    _charge: Option<Charge>,
}

pub fn allocate(kind: MemoryKind, size: usize, align: usize, charge: Option<Charge>) -> Result<Box<dyn Memory>> {
    let memory = memory::allocate(kind, size.saturating_add(size.clamp(GAP_BYTES[0], GAP_BYTES[1])), align, None)?;
    let what = match kind {
        MemoryKind::Host => "host allocation",
        MemoryKind::Device => "device allocation",
        MemoryKind::Shared => "managed allocation",
    };
    lock(&KNOWN).ranges.insert(memory.address(), Range { size, what, is_freed: false });
    Ok(Box::new(Watched { memory: Some(memory), size, is_allocated: true, _charge: charge }))
}

/// Lets kernels use memory that was not allocated here.
pub fn admit(memory: Box<dyn Memory>, size: usize, what: &'static str) -> Box<dyn Memory> {
    if config().cpu_check.is_none() {
        return memory;
    }
    lock(&KNOWN).ranges.insert(memory.address(), Range { size, what, is_freed: false });
    Box::new(Watched { memory: Some(memory), size, is_allocated: false, _charge: None })
}

impl Watched {
    fn inner(&self) -> &dyn Memory {
        self.memory.as_deref().expect("it has its memory until it is dropped")
    }
}

impl Memory for Watched {
    fn address(&self) -> usize {
        self.inner().address()
    }

    fn export(&self) -> Result<[u8; 64]> {
        self.inner().export()
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        let (address, mut known) = (self.address(), lock(&KNOWN));
        REMOVALS.fetch_add(1, AcqRel);
        if !self.is_allocated {
            known.ranges.remove(&address);
            return;
        }
        let pages = address.next_multiple_of(page_size())..(address + self.size) / page_size() * page_size();
        // SAFETY: these pages lie within the allocation, whose contents nobody may count on any more.
        unsafe { libc::madvise(pages.start as _, pages.len(), libc::MADV_DONTNEED) };
        known.ranges.entry(address).and_modify(|range| range.is_freed = true);
        known.freed.extend(self.memory.take().map(|memory| (memory, self.size)));
        known.freed_bytes += self.size;
        while (known.freed.len() > MAX_FREED || known.freed_bytes > MAX_FREED_BYTES)
            && let Some((oldest, size)) = known.freed.pop_front()
        {
            known.ranges.remove(&oldest.address());
            known.freed_bytes -= size;
        }
    }
}

fn holds([start, end]: [usize; 2], place: usize, bytes: usize) -> bool {
    start <= place && place <= end && bytes <= end - place
}

fn is_live(address: usize, bytes: usize) -> bool {
    let removals = REMOVALS.load(Acquire);
    let mut recent = Some(RECENT.get()).filter(|recent| recent.0 == removals).unwrap_or_default().1;
    if recent.iter().any(|&range| holds(range, address, bytes)) {
        return true;
    }
    let known = lock(&KNOWN);
    let Some((&start, _)) = known.ranges.range(..=address).next_back() else { return false };
    // One registration of the program's can be several of the driver's, end to end.
    let live = known
        .ranges
        .range(start..)
        .take_while(|(next, range)| !range.is_freed && **next < address.saturating_add(bytes));
    let end = live.fold(start, |end, (&next, range)| if next == end { end + range.size } else { end });
    recent.rotate_right(1);
    recent[0] = [start, end];
    RECENT.set((removals, recent));
    holds([start, end], address, bytes)
}

/// A [`hipze_code_object::cpu_abi::Check`].
pub extern "C" fn access(
    launch: &Launch,
    group: &[u32; 3],
    state: usize,
    site: &Site,
    item: u32,
    place: usize,
    bytes: usize,
) -> bool {
    let state_end = state + launch.state_bytes;
    // Compilers do an atomic on 1 or 2 bytes on the whole word around them.
    let needed = if site.kind == AccessKind::Atomic && bytes == 4 { 1 } else { bytes };
    let (variable, what) = match site.region {
        _ if bytes == 0 => return true,
        Region::Unknown if holds([state, state_end], place, needed) || is_live(place, needed) => return true,
        Region::Unknown => ([0, 0], ""),
        Region::Private => ([0, site.extent], "private array"),
        Region::Shared => ([0, site.extent], "shared array"),
        Region::Constant => ([0, site.extent], "constant"),
        Region::DynamicShared => ([state_end - launch.local_bytes, state_end], "dynamic shared array"),
    };
    if holds(variable, place, needed) {
        return true;
    }
    let whereabouts = match site.region {
        Region::Unknown => format!("at {place:#x}, {}", among_allocations(place, bytes)),
        _ => relation(place.wrapping_sub(variable[0]), bytes, variable[1] - variable[0], what),
    };
    report(site, group, item, bytes, &whereabouts);
    HAS_REFUSED.set(true);
    false
}

/// Whether this worker's trap came from a refused access.
pub fn take_refusal() -> bool {
    HAS_REFUSED.take()
}

fn among_allocations(address: usize, bytes: usize) -> String {
    let known = lock(&KNOWN);
    let neighbours = known.ranges.range(..=address).next_back().into_iter().chain(known.ranges.range(address..).next());
    let distance =
        |start: usize, range: &Range| start.saturating_sub(address).max(address.saturating_sub(start + range.size));
    let nearest = neighbours.map(|(&start, range)| (distance(start, range), start, *range)).min_by_key(|found| found.0);
    match nearest.filter(|&(distance, _, range)| distance <= range.size.clamp(GAP_BYTES[0], GAP_BYTES[1])) {
        Some((_, start, Range { size, what, is_freed })) => {
            let freed = if is_freed { ", which has been freed" } else { "" };
            format!("{} at {start:#x}{freed}", relation(address.wrapping_sub(start), bytes, size, what))
        }
        None if address < page_size() => "through a null pointer".into(),
        None => "which is near no allocation; is it host memory that was never registered?".into(),
    }
}

fn relation(offset: usize, bytes: usize, size: usize, what: &str) -> String {
    let place = match offset as isize {
        before @ ..0 => format!("{} bytes before", before.unsigned_abs()),
        _ if offset >= size => format!("{} bytes past the end of", offset - size),
        _ if bytes > size - offset => "across the end of".into(),
        _ => format!("{offset} bytes into"),
    };
    format!("{place} a {what} of {size} bytes")
}

/// Other workers may meet the same access before the fault stops them, and stay silent.
fn report(site: &Site, group: &[u32; 3], item: u32, bytes: usize, whereabouts: &str) {
    static REPORTED: Mutex<BTreeSet<(u64, usize)>> = Mutex::new(BTreeSet::new());
    if !lock(&REPORTED).insert((REMOVALS.load(Acquire), std::ptr::from_ref(site) as usize)) {
        return;
    }
    // SAFETY: these are terminated strings in the library of the running kernel.
    let [kernel, line] = [site.kernel, site.line].map(|text| unsafe { CStr::from_ptr(text) }.to_string_lossy());
    let line = if line.is_empty() {
        "an unknown line (build with hipze's hipcc -g; -O0 keeps most lines)".into()
    } else {
        line
    };
    let kind = match site.kind {
        AccessKind::Read => "read",
        AccessKind::Write => "write",
        AccessKind::Atomic => "atomic access",
    };
    let ([x, y, z], [i, j, k]) = (group, [0, 10, 20].map(|shift| item >> shift & 1023));
    let text = format!(
        "hipze: bad {kind} of {bytes} bytes in kernel {kernel}\n  by thread ({i}, {j}, {k}) of block ({x}, {y}, {z})\n  \
         on {line}\n  {whereabouts}\n"
    );
    let _ = std::io::stderr().write_all(text.as_bytes());
    if let Some(Some(mut log)) = config().cpu_check.as_ref().map(Option::as_ref) {
        let _ = log.write_all(text.as_bytes());
    }
}

//! The program's allocations, and the table that finds one by any address inside it.

pub mod array;
pub mod graph;
pub mod hints;
pub mod migration;
pub mod open_arrays;
mod owned;
mod region;
pub mod register;
pub mod reserved;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use hipze_code_object::manifest::{Segment, Variable};
use hipze_system::host_memory::{HostMemory, Sampler};
pub use region::{Location, Side};

use crate::abi::{HostMallocFlags, hipHostMallocWriteCombined};
use crate::device::pool::Pool;
use crate::device::{Block, Device, Session, store};
use crate::error::{Error, Result, ensure, valid};
use crate::queue::Point;
use crate::sync::{Mutex, RwLock};
use crate::{ipc, ze};

static ALLOCATIONS: RwLock<BTreeMap<usize, Arc<Allocation>>> = RwLock::leaf(BTreeMap::new());

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Device,
    Pinned,
    Managed,
    Registered,
    /// A module's device variables.
    Variables,
    /// A `__managed__` variable. It outlives a reset.
    ManagedVariable,
    /// Another process's device memory.
    Imported,
    /// A block of another process's pool.
    ImportedFromPool,
    Pooled,
    Array,
    /// The memory of a graph's allocation node.
    Graph,
    /// Reserved addresses, with whatever the program has mapped there.
    Reserved,
}

impl Kind {
    pub fn is_host_visible(self) -> bool {
        self.is_managed() || self.is_host()
    }

    pub fn is_host(self) -> bool {
        matches!(self, Self::Pinned | Self::Registered)
    }

    pub fn is_managed(self) -> bool {
        matches!(self, Self::Managed | Self::ManagedVariable)
    }
}

pub struct Allocation {
    pub address: usize,
    /// What the program asked for.
    pub size: usize,
    pub kind: Kind,
    /// As the program passed them. Their type depends on the call that made it.
    pub flags: u32,
    /// Unique for the life of the process.
    pub id: u64,
    pub session: Arc<Session>,
    /// `HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS`: synchronous copies and fills of it always wait.
    pub is_synchronous: AtomicBool,
    hints: Mutex<hints::Hints>,
    backing: Backing,
}

enum Backing {
    Own(ze::Memory),
    /// A module's segment, and the addresses of the variables in it.
    Variables {
        _memory: ze::Memory,
        variables: Vec<Range<usize>>,
    },
    Cached(Block),
    Pages(register::Pages),
    Pooled(Arc<Pool>, Arc<Block>),
    Reserved(reserved::Reserved),
}

impl Allocation {
    fn create(session: &Arc<Session>, kind: Kind, range: (usize, usize), flags: u32, backing: Backing) -> Arc<Self> {
        static MADE: AtomicU64 = AtomicU64::new(1);
        let (address, size) = range;
        let allocation = Arc::new(Self {
            address,
            size,
            kind,
            flags,
            id: MADE.fetch_add(1, Relaxed),
            session: session.clone(),
            is_synchronous: AtomicBool::new(false),
            hints: Mutex::leaf(Default::default()),
            backing,
        });
        owned::release_with(session, kind);
        // Whatever it replaces is dropped outside the lock.
        let _replaced = ALLOCATIONS.write().insert(address, allocation.clone());
        allocation
    }

    /// Takes the allocation out of the table, and returns whether it was still there.
    pub fn remove(&self) -> bool {
        self.remove_after(None)
    }

    /// Pooled memory goes back to its pool, to be idle after `point`.
    pub fn remove_after(&self, point: Option<Point>) -> bool {
        let _listed = match ALLOCATIONS.write().entry(self.address) {
            Entry::Occupied(entry) if entry.get().id == self.id => entry.remove(),
            _ => return false,
        };
        if let Backing::Pooled(pool, block) = &self.backing {
            pool.take_back(block.clone(), self.size, point);
        }
        true
    }

    pub fn contains(&self, address: usize, size: usize) -> bool {
        address
            .checked_sub(self.address)
            .and_then(|offset| offset.checked_add(size))
            .is_some_and(|end| end <= self.size)
    }

    /// What the program knows as the object at this address: a variable, a mapping, or else the whole allocation.
    pub fn range_at(&self, address: usize) -> Result<Range<usize>> {
        let whole = self.address..self.address + self.size;
        match &self.backing {
            Backing::Variables { variables, .. } => {
                variables.iter().find(|variable| variable.contains(&address)).cloned().ok_or(Error::InvalidValue)
            }
            Backing::Reserved(reserved) => Ok(reserved.mapping_at(address).unwrap_or(whole)),
            _ => Ok(whole),
        }
    }

    /// Waits for every device that may be using this memory.
    pub fn wait_for_users(&self) -> Result {
        let (owner, is_for_any) = (self.session.device, self.kind.is_host_visible() || self.kind == Kind::Reserved);
        let may_use =
            |session: &Arc<Session>| session.device == owner || is_for_any || session.uses_peer_memory.load(Relaxed);
        store::exposed()
            .filter_map(Device::session_if_started)
            .filter(may_use)
            .try_for_each(|session| session.wait_ignoring_faults())
    }

    pub fn pool(&self) -> Option<&Pool> {
        if let Backing::Pooled(pool, _) = &self.backing { Some(pool) } else { None }
    }

    /// The first address inside the range at which one of the driver's mappings ends and the next begins. A single
    /// command may not cross it.
    fn mapping_boundary_within(&self, address: usize, size: usize) -> Option<usize> {
        match &self.backing {
            Backing::Pages(pages) => pages.mapping_boundary_within(address, size),
            Backing::Reserved(reserved) => reserved.mapping_boundary_within(address, size),
            _ => None,
        }
    }

    /// A name that another process can [`import`].
    pub fn export(self: &Arc<Self>) -> Result<[u8; 64]> {
        let name = self.driver_memory().ok_or(Error::InvalidValue)?.export()?;
        if self.session.context.driver.has_exact_ipc() {
            return Ok(name);
        }
        ipc::sizes::export(Arc::downgrade(self) as _, self.id, self.size, name)
    }

    /// The driver's allocation, if this allocation has one to itself.
    pub fn driver_memory(&self) -> Option<&ze::Memory> {
        match &self.backing {
            Backing::Own(memory) => Some(memory),
            Backing::Cached(block) => Some(block),
            Backing::Pooled(_, block) => Some(block),
            _ => None,
        }
    }
}

/// `size` is not 0.
pub fn allocate(session: &Arc<Session>, kind: Kind, size: usize, flags: u32) -> Result<Arc<Allocation>> {
    let (context, hardware) = (&session.context, session.device.hardware);
    ensure(size <= isize::MAX as usize, Error::OutOfMemory)?;
    if matches!(kind, Kind::Device | Kind::Array | Kind::Graph) {
        let block = session.allocate_for_program(|| session.block(size))?;
        return Ok(Allocation::create(session, kind, (block.address, size), flags, Backing::Cached(block)));
    }
    let memory = session.allocate_for_program(|| match kind {
        // A driver goes on pinning pages until the system kills the process.
        Kind::Pinned if !can_pin(size) => Err(Error::OutOfMemory),
        Kind::Pinned => {
            let is_write_combined = HostMallocFlags::from_bits_retain(flags).contains(hipHostMallocWriteCombined);
            ze::Memory::host(context, hardware, size, is_write_combined)
        }
        _ => ze::Memory::shared(context, hardware, size),
    })?;
    Ok(Allocation::create(session, kind, (memory.address, size), flags, Backing::Own(memory)))
}

/// Makes an allocation of the first `size` bytes of a block that was taken from `pool`, and returns its address.
pub fn create_pooled(pool: &Arc<Pool>, block: Arc<Block>, size: usize) -> usize {
    Allocation::create(&pool.session, Kind::Pooled, (block.address, size), 0, Backing::Pooled(pool.clone(), block))
        .address
}

fn can_pin(size: usize) -> bool {
    static PINNED: Sampler = Sampler::new();
    PINNED.admits(size as u64, || HostMemory::now().is_none_or(|host| size as u64 <= host.available + host.free_swap))
}

/// Allocates a module's variables, and also returns the segment's start. That may need more alignment than drivers
/// give.
pub fn allocate_segment(session: &Arc<Session>, layout: &Segment) -> Result<(Arc<Allocation>, usize)> {
    let align = layout.align.max(1) as usize;
    let size = (layout.size as usize).saturating_add(align.saturating_sub(ze::ALIGNMENT));
    let memory =
        session.allocate_for_program(|| ze::Memory::device(&session.context, session.device.hardware, size))?;
    let (address, start) = (memory.address, memory.address.next_multiple_of(align));
    let range_of =
        |variable: &Variable| start + variable.offset as usize..start + (variable.offset + variable.size) as usize;
    let backing = Backing::Variables { _memory: memory, variables: layout.variables.iter().map(range_of).collect() };
    Ok((Allocation::create(session, Kind::Variables, (address, size), 0, backing), start))
}

pub fn import(session: &Arc<Session>, kind: Kind, name: [u8; 64]) -> Result<Arc<Allocation>> {
    let (name, size) =
        if session.context.driver.has_exact_ipc() { (name, usize::MAX) } else { ipc::sizes::import(name)? };
    let memory = ze::Memory::open(&session.context, session.device.hardware, name)?;
    Ok(Allocation::create(session, kind, (memory.address, memory.size.min(size)), 0, Backing::Own(memory)))
}

/// Waits for the devices that may use the allocation at `address`, and releases it if it is of one of these kinds.
pub fn free(address: usize, kinds: &[Kind]) -> Result {
    let allocation = starting_at(address)?;
    valid(kinds.contains(&allocation.kind))?;
    allocation.wait_for_users()?;
    valid(allocation.remove())
}

#[inline]
fn find_in(table: &BTreeMap<usize, Arc<Allocation>>, address: usize, size: usize) -> Option<&Arc<Allocation>> {
    table.range(..=address).next_back().map(|(_, found)| found).filter(|found| found.contains(address, size))
}

pub fn find(address: usize) -> Option<Arc<Allocation>> {
    find_in(&ALLOCATIONS.read(), address, 1).cloned()
}

#[inline]
pub fn starting_at(address: usize) -> Result<Arc<Allocation>> {
    ALLOCATIONS.read().get(&address).cloned().ok_or(Error::InvalidValue)
}

/// The kinds of the allocations that hold these two ranges, if both are ordinary allocations of the session.
#[inline]
pub fn ordinary_kinds(session: &Arc<Session>, addresses: [usize; 2], size: usize) -> Option<[Kind; 2]> {
    let is_ordinary = |found: &&Arc<Allocation>| {
        matches!(found.kind, Kind::Device | Kind::Pinned | Kind::Managed | Kind::Pooled)
            && Arc::ptr_eq(&found.session, session)
    };
    let table = ALLOCATIONS.read();
    let kind_at = |address| find_in(&table, address, size).filter(is_ordinary).map(|found| found.kind);
    Some([kind_at(addresses[0])?, kind_at(addresses[1])?])
}

/// The allocation that holds the whole range.
pub fn find_range(address: usize, size: usize) -> Result<Arc<Allocation>> {
    find(address).filter(|found| found.contains(address, size)).ok_or(Error::InvalidValue)
}

fn overlaps_any(address: usize, size: usize) -> bool {
    let table = ALLOCATIONS.read();
    table.range(..address + size).next_back().is_some_and(|(_, last)| last.address + last.size > address)
}

/// The free and the total bytes of the session's device.
pub fn usage(session: &Session) -> (usize, usize) {
    let hardware = session.device.hardware;
    let not_ours = hardware.memory_bytes.saturating_sub(session.blocks.lent_bytes());
    let free = hardware.free_bytes().map_or(not_ours, |free| not_ours.min(free + session.blocks.idle_bytes()));
    (free, hardware.memory_bytes)
}

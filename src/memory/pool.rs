//! Stream-ordered allocation. A freed block goes back to its pool at once, with the point after which it is idle.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::cache::Block;
use super::{Allocation, Backing, Kind};
use crate::device::Session;
use crate::error::{Error, Result, ensure, valid};
use crate::handle::{self, Table};
use crate::host_pool;
use crate::queue::Point;
use crate::stream::Stream;
use crate::sync::{Mutex, Rank};
use crate::ze::FOREVER;

static POOLS: Table<Pool> = Table::new(handle::Kind::Pool);

/// Sizes are rounded up to this, so that near ones share blocks.
const GRANULE: usize = 512;
/// How many freed blocks an allocation looks at.
const MAX_CANDIDATES: usize = 32;

/// A number of bytes, and the most that it has been.
#[derive(Default)]
pub struct Gauge {
    now: AtomicUsize,
    peak: AtomicUsize,
}

impl Gauge {
    pub fn add(&self, bytes: usize) {
        self.peak.fetch_max(self.now.fetch_add(bytes, Relaxed) + bytes, Relaxed);
    }

    pub fn subtract(&self, bytes: usize) {
        self.now.fetch_sub(bytes, Relaxed);
    }

    pub fn now(&self) -> usize {
        self.now.load(Relaxed)
    }

    pub fn peak(&self) -> usize {
        self.peak.load(Relaxed)
    }

    pub fn reset_peak(&self) {
        self.peak.store(self.now(), Relaxed);
    }
}

/// A session's pools.
pub struct Pools {
    /// The default pool, and the current one.
    chosen: Mutex<Option<[Arc<Pool>; 2]>>,
    /// Some pool may hold more than its release threshold.
    has_surplus: AtomicBool,
}

pub struct Pool {
    pub handle: usize,
    pub session: Arc<Session>,
    max_bytes: usize,
    pub sharing: Sharing,
    pub used: Gauge,
    pub reserved: Gauge,
    state: Mutex<State>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    Private,
    Exportable,
    /// It stands for another process's pool, and allocates nothing.
    Imported,
}

#[derive(Default)]
struct State {
    /// By size, then address. A block without a point is idle.
    freed: BTreeMap<(usize, usize), (Arc<Block>, Option<Point>)>,
    settings: Settings,
    is_destroyed: bool,
}

#[derive(Clone)]
pub struct Settings {
    /// A wait releases what is reserved beyond this.
    pub release_threshold: u64,
    /// HIP's three reuse policies: a block goes to a stream that has waited for an event after its release, and to
    /// any stream once it is idle. The third permits added dependencies, which we never make.
    pub reuse: [bool; 3],
    /// `hipMemAccessFlags` by device ordinal.
    pub access: BTreeMap<i32, u32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { release_threshold: 0, reuse: [true; 3], access: BTreeMap::new() }
    }
}

impl Default for Pools {
    fn default() -> Self {
        Self { chosen: Mutex::new(Rank::Device, None), has_surplus: AtomicBool::new(false) }
    }
}

impl Session {
    /// The default pool, and the current one.
    pub fn chosen_pools(self: &Arc<Self>) -> Result<[Arc<Pool>; 2]> {
        let mut chosen = self.pools.chosen.lock();
        match &*chosen {
            Some(pools) => Ok(pools.clone()),
            None => Pool::create(self, 0, Sharing::Private).map(|pool| chosen.insert([pool.clone(), pool]).clone()),
        }
    }

    pub fn choose_pool(self: &Arc<Self>, pool: Arc<Pool>) -> Result {
        let [default, _] = self.chosen_pools()?;
        let old = self.pools.chosen.lock().replace([default, pool]);
        drop(old);
        Ok(())
    }

    fn own_pools(&self) -> impl Iterator<Item = Arc<Pool>> {
        POOLS.entries().into_iter().map(|(_, pool)| pool).filter(|pool| std::ptr::eq(&*pool.session, self))
    }

    /// After a wait: gives back what is idle beyond each pool's threshold.
    #[inline]
    pub fn release_pool_surplus(&self) {
        if self.pools.has_surplus.load(Relaxed) && self.pools.has_surplus.swap(false, Relaxed) {
            for pool in self.own_pools() {
                let threshold = pool.settings(|settings| settings.release_threshold) as usize;
                if !pool.trim_to(threshold) {
                    self.pools.has_surplus.store(true, Relaxed);
                }
            }
        }
    }

    pub fn empty_pools(&self) {
        self.own_pools().for_each(|pool| _ = pool.trim_to(0));
    }

    /// For a closed session.
    pub(super) fn destroy_pools(&self) {
        let chosen = self.pools.chosen.lock().take();
        drop(chosen);
        self.own_pools().for_each(|pool| pool.destroy());
    }
}

impl Pool {
    /// A `max_bytes` of 0 sets no limit.
    pub fn create(session: &Arc<Session>, max_bytes: usize, sharing: Sharing) -> Result<Arc<Self>> {
        let (session, state) = (session.clone(), Mutex::new(Rank::Pool, State::default()));
        let (used, reserved) = Default::default();
        POOLS
            .insert_with(|handle| Arc::new(Self { handle, session, max_bytes, sharing, used, reserved, state }))
            .map(|(_, pool)| pool)
    }

    pub fn get(handle: usize) -> Result<Arc<Self>> {
        POOLS.get(handle).ok_or(Error::InvalidValue)
    }

    /// What it has lent stays valid until it is freed.
    pub fn destroy(&self) {
        POOLS.remove(self.handle);
        let mut state = self.state.lock();
        state.is_destroyed = true;
        let freed = std::mem::take(&mut state.freed);
        drop(state);
        freed.into_values().for_each(|(block, point)| release_after(block, point));
    }

    pub fn settings<T>(&self, function: impl FnOnce(&mut Settings) -> T) -> T {
        function(&mut self.state.lock().settings)
    }

    pub fn set_release_threshold(&self, bytes: u64) {
        self.settings(|settings| settings.release_threshold = bytes);
        self.session.pools.has_surplus.store(true, Relaxed);
    }

    /// `size` is not 0.
    pub fn allocate(self: &Arc<Self>, size: usize, stream: &Stream) -> Result<usize> {
        let granule = if self.session.context.driver.checks_accesses() { 1 } else { GRANULE };
        let rounded = size.checked_next_multiple_of(granule).ok_or(Error::OutOfMemory)?;
        let block = self.reuse(rounded, stream).map_or_else(|| self.grow(rounded), Ok)?;
        self.used.add(size);
        let range = (block.address, size);
        Ok(Allocation::publish(&self.session, Kind::Pooled, range, 0, Backing::Pooled(self.clone(), block)).address)
    }

    fn reuse(&self, size: usize, stream: &Stream) -> Option<Arc<Block>> {
        let mut state = self.state.lock();
        let candidates = || state.freed.range((size, 0)..=(size.saturating_mul(2), usize::MAX)).take(MAX_CANDIDATES);
        let is_in_order = |point: &Point| {
            point.is_on(&stream.queue) || point.is_known_passed() || (state.settings.reuse[0] && stream.follows(point))
        };
        let found = candidates().find(|(_, (_, point))| point.as_ref().is_none_or(is_in_order));
        let idle = || candidates().find(|(_, (_, point))| point.as_ref().is_some_and(Point::has_passed));
        let key = *found.or_else(|| state.settings.reuse[1].then(idle).flatten())?.0;
        state.freed.remove(&key).map(|(block, _)| block)
    }

    fn grow(&self, size: usize) -> Result<Arc<Block>> {
        let fits = || self.max_bytes == 0 || self.reserved.now().saturating_add(size) <= self.max_bytes;
        if !fits() {
            self.trim_to(0);
            ensure(fits(), Error::OutOfMemory)?;
        }
        let block = self.session.allocate_for_program(|| self.session.block(size))?;
        self.reserved.add(size);
        Ok(Arc::new(block))
    }

    /// Takes back a block that is idle after `point`, and of which `size` bytes were in use.
    pub(super) fn take_back(&self, block: Arc<Block>, size: usize, point: Option<Point>) {
        self.used.subtract(size);
        if self.session.context.driver.checks_accesses() {
            self.reserved.subtract(block.size);
            return release_after(block, point);
        }
        let mut state = self.state.lock();
        if state.is_destroyed {
            drop(state);
            return release_after(block, point);
        }
        if self.reserved.now() as u64 > state.settings.release_threshold {
            self.session.pools.has_surplus.store(true, Relaxed);
        }
        state.freed.insert((block.size, block.address), (block, point));
    }

    /// Releases idle blocks until no more than `bytes` are reserved. Gives `false` if busy ones stood in the way.
    pub fn trim_to(&self, bytes: usize) -> bool {
        let mut state = self.state.lock();
        let is_surplus = |&(size, _): &(usize, usize), (_, point): &mut (_, Option<Point>)| {
            let is_surplus = self.reserved.now() > bytes && point.as_ref().is_none_or(Point::has_passed);
            self.reserved.subtract(if is_surplus { size } else { 0 });
            is_surplus
        };
        let released: Vec<_> = state.freed.extract_if(.., is_surplus).collect();
        let is_done = self.reserved.now() <= bytes || state.freed.is_empty();
        drop((state, released));
        is_done
    }
}

fn release_after(block: Arc<Block>, point: Option<Point>) {
    if let Some(point) = point.filter(|point| !point.is_known_passed()) {
        host_pool::spawn(move || {
            // After a failure nothing more runs.
            let _ = point.wait(FOREVER);
            drop(block);
        });
    }
}

/// Frees pooled or plain device memory once the stream has got this far.
pub fn free_in_order(allocation: &Arc<Allocation>, stream: &Stream) -> Result {
    valid(matches!(allocation.kind, Kind::Pooled | Kind::Device | Kind::ImportedFromPool))?;
    if stream.session.context.driver.checks_accesses() {
        // Later work is to find the memory gone.
        let kept = allocation.clone();
        return stream
            .submit(|queue| queue.call_on_host(move |_| drop(kept)))
            .and_then(|()| valid(allocation.withdraw()));
    }
    let point = stream.submit(|queue| match allocation.kind {
        Kind::Pooled => queue.mark_reusing(),
        _ => queue.defer_to_point(allocation.clone()),
    })?;
    valid(allocation.withdraw_after(Some(point)))
}

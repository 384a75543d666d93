//! Pools for stream-ordered allocation.
//!
//! A freed block goes back to its pool at once, with the point after which it is idle. Say stream A frees a block while
//! its kernel still uses it. A's next allocation can have the block, since A runs in order. Stream B can have it once B
//! has waited for an event that A recorded later, or once the device has passed the point.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::usage::Usage;
use super::{Block, Session};
use crate::error::{Error, Result, ensure};
use crate::handle::{self, Table};
use crate::host_pool;
use crate::queue::{Point, Queue};
use crate::sync::{Mutex, Rank};
use crate::ze::FOREVER;

static POOLS: Table<Pool> = Table::new(handle::Kind::Pool);

/// Sizes are rounded up to this, so that near ones share blocks.
const GRANULE: usize = 512;
/// How many freed blocks an allocation looks at.
const MAX_CANDIDATES: usize = 32;

/// A session's pools.
pub struct Pools {
    all: Mutex<Vec<Arc<Pool>>>,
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
    pub usage: Usage,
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
        Self {
            all: Mutex::leaf(Vec::new()),
            chosen: Mutex::new(Rank::ChosenPools, None),
            has_surplus: AtomicBool::new(false),
        }
    }
}

impl Session {
    fn with_chosen_pools<T>(self: &Arc<Self>, function: impl FnOnce(&mut [Arc<Pool>; 2]) -> T) -> Result<T> {
        Ok(function(match &mut *self.pools.chosen.lock() {
            Some(pools) => pools,
            none => Pool::create(self, 0, Sharing::Private).map(|pool| none.insert([pool.clone(), pool]))?,
        }))
    }

    pub fn default_pool(self: &Arc<Self>) -> Result<Arc<Pool>> {
        self.with_chosen_pools(|[default, _]| default.clone())
    }

    pub fn current_pool(self: &Arc<Self>) -> Result<Arc<Pool>> {
        self.with_chosen_pools(|[_, current]| current.clone())
    }

    pub fn set_current_pool(self: &Arc<Self>, pool: Arc<Pool>) -> Result {
        self.with_chosen_pools(|[_, current]| std::mem::replace(current, pool)).map(drop)
    }
}

impl Pools {
    fn all(&self) -> Vec<Arc<Pool>> {
        self.all.lock().clone()
    }

    /// Called after a wait. Releases what is idle beyond each pool's threshold.
    #[inline]
    pub fn release_surplus(&self) {
        if self.has_surplus.load(Relaxed) && self.has_surplus.swap(false, Relaxed) {
            for pool in self.all() {
                let threshold = pool.settings(|settings| settings.release_threshold) as usize;
                if !pool.trim_to(threshold) {
                    self.has_surplus.store(true, Relaxed);
                }
            }
        }
    }

    pub(super) fn trim_all(&self) {
        self.all().iter().for_each(|pool| _ = pool.trim_to(0));
    }

    pub(super) fn destroy_all(&self) {
        let chosen = self.chosen.lock().take();
        drop(chosen);
        self.all().iter().for_each(|pool| pool.destroy());
    }
}

impl Pool {
    /// A `max_bytes` of 0 sets no limit.
    pub fn create(session: &Arc<Session>, max_bytes: usize, sharing: Sharing) -> Result<Arc<Self>> {
        let (session, state) = (session.clone(), Mutex::new(Rank::Pool, State::default()));
        let usage = Usage::default();
        let (_, pool) =
            POOLS.insert_with(|handle| Arc::new(Self { handle, session, max_bytes, sharing, usage, state }))?;
        pool.session.pools.all.lock().push(pool.clone());
        Ok(pool)
    }

    pub fn get(handle: usize) -> Result<Arc<Self>> {
        POOLS.get(handle).ok_or(Error::InvalidValue)
    }

    /// Memory that was allocated from it stays valid until that is freed.
    pub fn destroy(&self) {
        POOLS.remove(self.handle);
        self.session.pools.all.lock().retain(|pool| pool.handle != self.handle);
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

    /// A block for `size` bytes, which is not 0, that work on `queue` can use from now on. `has_waited_for` tells
    /// whether that queue has waited for an event at or after a point.
    pub fn take(&self, size: usize, queue: &Queue, has_waited_for: impl Fn(&Point) -> bool) -> Result<Arc<Block>> {
        let granule = if self.session.context.driver.checks_accesses() { 1 } else { GRANULE };
        let rounded = size.checked_next_multiple_of(granule).ok_or(Error::OutOfMemory)?;
        let block = self.reuse(rounded, queue, has_waited_for).map_or_else(|| self.grow(rounded), Ok)?;
        self.usage.used.add(size);
        Ok(block)
    }

    fn reuse(&self, size: usize, queue: &Queue, has_waited_for: impl Fn(&Point) -> bool) -> Option<Arc<Block>> {
        let mut state = self.state.lock();
        let candidates = || state.freed.range((size, 0)..=(size.saturating_mul(2), usize::MAX)).take(MAX_CANDIDATES);
        let is_in_order = |point: &Point| {
            point.is_on(queue) || point.is_known_passed() || (state.settings.reuse[0] && has_waited_for(point))
        };
        let found = candidates().find(|(_, (_, point))| point.as_ref().is_none_or(is_in_order));
        let idle = || candidates().find(|(_, (_, point))| point.as_ref().is_some_and(Point::has_passed));
        let key = *found.or_else(|| state.settings.reuse[1].then(idle).flatten())?.0;
        state.freed.remove(&key).map(|(block, _)| block)
    }

    fn grow(&self, size: usize) -> Result<Arc<Block>> {
        let fits = || self.max_bytes == 0 || self.usage.reserved.now().saturating_add(size) <= self.max_bytes;
        if !fits() {
            self.trim_to(0);
            ensure(fits(), Error::OutOfMemory)?;
        }
        let block = self.session.allocate_for_program(|| self.session.block(size))?;
        self.usage.reserved.add(size);
        Ok(Arc::new(block))
    }

    /// Takes back a block that is idle after `point`, and of which `size` bytes were in use.
    pub fn take_back(&self, block: Arc<Block>, size: usize, point: Option<Point>) {
        self.usage.used.subtract(size);
        if self.session.context.driver.checks_accesses() {
            self.usage.reserved.subtract(block.size);
            return release_after(block, point);
        }
        let mut state = self.state.lock();
        if state.is_destroyed {
            drop(state);
            return release_after(block, point);
        }
        if self.usage.reserved.now() as u64 > state.settings.release_threshold {
            self.session.pools.has_surplus.store(true, Relaxed);
        }
        state.freed.insert((block.size, block.address), (block, point));
    }

    /// Releases idle blocks until no more than `bytes` are reserved. Returns `false` if busy ones prevented that.
    pub fn trim_to(&self, bytes: usize) -> bool {
        let mut state = self.state.lock();
        let is_surplus = |&(size, _): &(usize, usize), (_, point): &mut (_, Option<Point>)| {
            let is_surplus = self.usage.reserved.now() > bytes && point.as_ref().is_none_or(Point::has_passed);
            self.usage.reserved.subtract(if is_surplus { size } else { 0 });
            is_surplus
        };
        let released: Vec<_> = state.freed.extract_if(.., is_surplus).collect();
        let is_done = self.usage.reserved.now() <= bytes || state.freed.is_empty();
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

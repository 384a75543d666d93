//! Locks, and the one order in which they may be taken. Builds with debug assertions check it.

use std::ops::{Deref, DerefMut};

pub use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

/// A thread may take a lock only while all that it holds come earlier in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// `graph::Executable::state`
    Executable,
    /// `stream::capture::CAPTURES`
    Captures,
    /// `graph::Graph::contents`
    Graph,
    /// `module::Module::state`
    Module,
    /// `module::Module::instances`. This is the device-variable lock.
    Instances,
    /// `module::Instance::programs`
    Programs,
    /// `api::context::CREATING`
    ContextHandles,
    /// `device::store::Store::extra`
    ExtraDevices,
    /// `device::Device::started`
    Session,
    /// `device::Session::utility`
    UtilityQueue,
    /// `device::pool::Pools::chosen`
    ChosenPools,
    /// `device::pool::Pool::state`
    Pool,
    /// `memory::reserved::Physical::references`
    PhysicalReferences,
    /// `stream::Stream::branches`
    Branches,
    /// `queue::Queue::state`, for `Role::Legacy`
    LegacyQueue,
    /// `queue::Queue::state`, for `Role::Blocking` and `Role::NonBlocking`
    Queue,
    /// `queue::Queue::state`, for `Role::Branch`
    BranchQueue,
    /// `ze::backlog::BACKLOGS`
    Backlogs,
    /// `memory::register::PARTIAL_PAGES`
    PartialPages,
    /// `memory::reserved::Reserved::mappings`
    Mappings,
    /// `memory::graph::GraphMemory::is_allocated`
    GraphMemory,
    /// `queue::Queue::held`
    Held,
    /// `queue::Queue::host_calls`
    HostCalls,
    /// `ze::track::STATE`
    Trace,
    /// Any lock under which no other is taken. Such a lock cannot be part of a deadlock, so it needs no rank of its
    /// own.
    Leaf,
}

pub struct Mutex<T> {
    rank: Rank,
    inner: parking_lot::Mutex<T>,
}

pub struct RwLock<T>(parking_lot::RwLock<T>);

pub struct Guard<G> {
    inner: G,
    _held: checked::Held,
}

pub type MutexGuard<'a, T> = Guard<parking_lot::MutexGuard<'a, T>>;

impl<T> Mutex<T> {
    pub const fn new(rank: Rank, value: T) -> Self {
        Self { rank, inner: parking_lot::Mutex::new(value) }
    }

    pub const fn leaf(value: T) -> Self {
        Self::new(Rank::Leaf, value)
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.inner.get_mut()
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        Guard { _held: checked::Held::new(self.rank), inner: self.inner.lock() }
    }
}

impl<T> RwLock<T> {
    pub const fn leaf(value: T) -> Self {
        Self(parking_lot::RwLock::new(value))
    }

    pub fn read(&self) -> Guard<parking_lot::RwLockReadGuard<'_, T>> {
        Guard { _held: checked::Held::new(Rank::Leaf), inner: self.0.read() }
    }

    pub fn write(&self) -> Guard<parking_lot::RwLockWriteGuard<'_, T>> {
        Guard { _held: checked::Held::new(Rank::Leaf), inner: self.0.write() }
    }
}

impl<G: Deref> Deref for Guard<G> {
    type Target = G::Target;

    fn deref(&self) -> &G::Target {
        &self.inner
    }
}

impl<G: DerefMut> DerefMut for Guard<G> {
    fn deref_mut(&mut self) -> &mut G::Target {
        &mut self.inner
    }
}

pub use checked::assert_unlocked;

#[cfg(debug_assertions)]
mod checked {
    use std::cell::Cell;

    use super::Rank;

    thread_local! {
        /// A bit for each rank that this thread holds.
        static HELD: Cell<u32> = const { Cell::new(0) };
    }

    pub struct Held(Rank);

    impl Held {
        pub fn new(rank: Rank) -> Self {
            let held = HELD.get();
            assert!(held >> rank as u32 == 0, "a lock of rank {rank:?} was taken out of order (held: {held:#b})");
            HELD.set(held | 1 << rank as u32);
            Self(rank)
        }
    }

    impl Drop for Held {
        fn drop(&mut self) {
            HELD.set(HELD.get() & !(1 << self.0 as u32));
        }
    }

    /// Marks a wait, a callback or a destructor: no lock may be held across those.
    #[track_caller]
    pub fn assert_unlocked() {
        assert!(HELD.get() == 0, "a lock is held across a wait, a callback or a destructor ({:#b})", HELD.get());
    }
}

#[cfg(not(debug_assertions))]
mod checked {
    pub struct Held;

    impl Held {
        #[inline]
        pub fn new(_: super::Rank) -> Self {
            Self
        }
    }

    #[inline]
    pub fn assert_unlocked() {}
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "out of order")]
    fn the_legacy_queue_may_not_be_locked_under_another() {
        let (legacy, queue) = (Mutex::new(Rank::LegacyQueue, ()), Mutex::new(Rank::Queue, ()));
        let _queue = queue.lock();
        let _legacy = legacy.lock();
    }

    #[test]
    #[should_panic(expected = "held across")]
    fn waiting_under_a_lock_is_caught() {
        let table = Mutex::leaf(());
        let _table = table.lock();
        assert_unlocked();
    }
}

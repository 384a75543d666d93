//! In-order queues: how they are ordered against each other, how far they have got, and what they keep alive.
//!
//! `tests/loom.rs` compiles this module against models of `crate::{host_pool, sync, ze}`. So it may have no statics,
//! and may use nothing else of the crate but `error` and `type_map`.

mod all_queues;
mod device_queues;
mod held;
mod host_calls;
mod lazy_point;
mod locked;
mod order;
mod stalls;

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::time::Duration;

pub use all_queues::AllQueues;
pub use device_queues::DeviceQueues;
pub use lazy_point::LazyPoint;
pub use locked::LockedQueue;

use crate::error::{Error, Result};
use crate::host_pool;
use crate::sync::{AtomicU64, Mutex, Rank, assert_unlocked};
use crate::type_map::TypeMap;
use crate::ze::{FOREVER, List, Marker};

/// Which other queues a queue waits for implicitly.
pub enum Role {
    /// The legacy default stream's queue, which waits for every blocking queue.
    Legacy,
    /// Waits for the legacy queue that is given.
    Blocking(Arc<Queue>),
    NonBlocking,
    /// As `NonBlocking`, for a queue that is appended to under another's lock.
    Branch,
}

/// An in-order command list with its bookkeeping. A *position* counts what has been appended, and only grows.
pub struct Queue {
    id: u64,
    role: Role,
    device_queues: Arc<DeviceQueues>,
    /// `None` once the queue is closed.
    state: Mutex<Option<locked::State>>,
    /// The position after the last operation. Markers that others injected do not count.
    work: AtomicU64,
    /// A position that the host knows the device has passed.
    completed: AtomicU64,
    held: Mutex<held::HeldResources>,
    host_calls: Mutex<host_calls::HostCalls>,
}

/// A position in a queue that the host and other queues can wait for.
#[derive(Clone)]
pub struct Point {
    queue: Arc<Queue>,
    position: u64,
    pub marker: Marker,
}

impl Point {
    /// Waits for at most `timeout` nanoseconds, and returns whether the queue has passed this point. If it has, what
    /// it held up to here is released; no other marker is asked.
    pub fn wait(&self, timeout: u64) -> Result<bool> {
        if !self.is_known_passed() {
            if timeout != 0 {
                self.queue.refuse_own_host_function()?;
            }
            if !self.marker.wait(timeout)? {
                return Ok(false);
            }
            self.queue.completed.fetch_max(self.position, AcqRel);
        }
        if self.queue.device_queues.all.deferred.any() {
            self.queue.release();
        }
        Ok(true)
    }

    pub fn is_known_passed(&self) -> bool {
        self.queue.completed.load(Acquire) >= self.position
    }

    /// Asks the device, and releases nothing, so a lock may be held.
    pub fn has_passed(&self) -> bool {
        self.is_known_passed() || self.marker.wait(0) == Ok(true)
    }

    /// Its queue's ID, and a number that grows along that queue.
    pub fn queue_and_position(&self) -> (u64, u64) {
        (self.queue.id, self.position)
    }

    pub fn is_on(&self, queue: &Queue) -> bool {
        std::ptr::eq(&*self.queue, queue)
    }
}

impl Queue {
    pub fn new(device_queues: &Arc<DeviceQueues>, role: Role, list: List) -> Result<Arc<Self>> {
        let rank = match role {
            Role::Legacy => Rank::LegacyQueue,
            Role::Blocking(_) | Role::NonBlocking => Rank::Queue,
            Role::Branch => Rank::BranchQueue,
        };
        let queue = Arc::new(Self {
            id: device_queues.all.new_id(),
            role,
            device_queues: device_queues.clone(),
            state: Mutex::new(rank, Some(locked::State::new(list))),
            work: AtomicU64::new(0),
            completed: AtomicU64::new(0),
            held: Mutex::new(Rank::Held, Default::default()),
            host_calls: Mutex::new(Rank::HostCalls, Default::default()),
        });
        device_queues.add(&queue).map(|()| queue)
    }

    pub fn is_legacy(&self) -> bool {
        matches!(self.role, Role::Legacy)
    }

    pub fn is_blocking(&self) -> bool {
        matches!(self.role, Role::Blocking(_))
    }

    /// Appends one operation, after the work of this queue's peers. No marker can fall inside it.
    #[inline]
    pub fn submit<T>(self: &Arc<Self>, operation: impl FnOnce(&mut LockedQueue) -> Result<T>) -> Result<T> {
        let mut state = self.add_dependencies_queue_sync()?;
        let mut locked = LockedQueue::open(self, &mut state)?;
        let start = locked.position();
        let result = operation(&mut locked);
        // An operation that failed half-way has left work behind too.
        if result.is_ok() || locked.position() != start {
            locked.end_operation(start);
        }
        result
    }

    /// Locks the queue without adding work to it. Returns `None` if it is closed.
    pub fn inspect<T>(self: &Arc<Self>, read: impl FnOnce(&mut List, &mut TypeMap) -> T) -> Option<T> {
        self.state.lock().as_mut().map(|state| read(&mut state.list, &mut state.attachments))
    }

    /// Whether the host knows that every operation has ended.
    #[inline]
    pub fn is_known_idle(&self) -> bool {
        self.work.load(Acquire) <= self.completed.load(Acquire)
    }

    /// Injects a marker after the operations so far, unless they are known to have ended.
    pub fn marker(self: &Arc<Self>) -> Result<Option<Point>> {
        LockedQueue::inject(self, &mut self.state.lock())
    }

    /// As [`Self::marker`], for the host to wait for. Each call returns the same point until there is new work.
    pub fn checkpoint(self: &Arc<Self>) -> Result<Option<Point>> {
        if self.is_known_idle() {
            return Ok(None);
        }
        let mut state = self.state.lock();
        let work = self.work.load(Acquire);
        state.as_mut().map(|state| LockedQueue::new(self, state).checkpoint_past(work)).transpose()
    }

    /// Waits for this queue's operations, without its peers'.
    pub fn synchronize(self: &Arc<Self>) -> Result {
        if !self.is_known_idle() {
            self.refuse_own_host_function()?;
            self.wait_for_position(self.work.load(Acquire), FOREVER)?;
        }
        self.release_after_wait();
        Ok(())
    }

    /// Whether this queue's operations have ended.
    pub fn query(self: &Arc<Self>) -> Result<bool> {
        let is_idle = self.is_known_idle() || self.wait_for_position(self.work.load(Acquire), 0)?;
        if is_idle {
            self.release_after_wait();
        }
        Ok(is_idle)
    }

    /// Checks after the wait, to catch resources deferred during it.
    #[inline]
    fn release_after_wait(self: &Arc<Self>) {
        if self.device_queues.all.deferred.any() {
            self.release();
        }
    }

    /// Asks the device whether it has passed `target`. The timeout is 0 or [`FOREVER`].
    fn wait_for_position(self: &Arc<Self>, target: u64, timeout: u64) -> Result<bool> {
        let mut guard = self.state.lock();
        let Some(state) = guard.as_mut() else { return Ok(true) };
        let mut locked = LockedQueue::new(self, state);
        let (position, is_passed) = match locked.waiter() {
            Some(list) => {
                let position = locked.position();
                drop(guard);
                assert_unlocked();
                (position, list.wait(timeout)?)
            }
            None => {
                let checkpoint = locked.checkpoint_past(target)?;
                drop(guard);
                (checkpoint.position, checkpoint.marker.wait(timeout)?)
            }
        };
        if is_passed {
            self.completed.fetch_max(position, AcqRel);
        }
        Ok(is_passed)
    }

    fn refuse_own_host_function(&self) -> Result {
        if host_pool::current_host_call_queue() == Some(self.id) {
            return Err(Error::IllegalState.because("a host function may not wait for its own stream"));
        }
        Ok(())
    }

    /// Refuses further operations. The queue stays a peer until it is closed.
    fn seal(self: &Arc<Self>) {
        if let Some(state) = self.state.lock().as_mut() {
            state.is_sealed = true;
        }
    }

    /// Closes the queue once it has drained, without blocking the caller.
    pub fn retire(self: &Arc<Self>) {
        self.seal();
        if self.close_if_drained().is_err() {
            let queue = self.clone();
            host_pool::spawn(move || queue.close());
        }
    }

    /// Waits until the queue has drained, and releases all that it has.
    pub fn close(self: &Arc<Self>) {
        self.seal();
        // A driver that cannot wait for a list needs memory for a marker.
        let mut pauses = (0..10).map(|round| Duration::from_millis(1 << round));
        while let Err(position) = self.close_if_drained() {
            match self.wait_for_position(position, FOREVER) {
                Ok(_) => {}
                Err(Error::OutOfMemory) if pauses.next().map(std::thread::sleep).is_some() => {}
                // The device has given up, so nothing more will run.
                Err(_) => _ = self.completed.fetch_max(u64::MAX, AcqRel),
            }
        }
    }

    /// If the queue is busy, the error is the position to wait for.
    fn close_if_drained(self: &Arc<Self>) -> std::result::Result<(), u64> {
        let mut guard = self.state.lock();
        match guard.as_ref().map(|state| state.position) {
            Some(position) if position > self.completed.load(Acquire) => return Err(position),
            _ => self.device_queues.remove(self),
        }
        let state = guard.take();
        drop(guard);
        drop(state);
        self.release();
        Ok(())
    }
}

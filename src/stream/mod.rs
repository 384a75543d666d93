//! HIP's streams: a queue, the session that it belongs to, and what the program asked of it.

pub mod capture;
mod defaults;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use hipze_trace::Record;

use crate::abi::{StreamFlags, hipAccessPolicyWindow, hipStreamLegacy, hipStreamNonBlocking, hipStreamPerThread};
use crate::device::{Device, Resource, ResourceKey, Session, Stage};
use crate::error::{Error, Result};
use crate::handle::{Kind, Table};
use crate::queue::{LockedQueue, Point, Queue, Role};
use crate::sync::{Mutex, Rank};
use crate::{trace, ze};

/// The least and the greatest priority.
pub const PRIORITIES: (i32, i32) = (1, -1);

static STREAMS: Table<Stream> = Table::new(Kind::Stream);

pub struct Stream {
    handle: usize,
    pub session: Arc<Session>,
    pub queue: Arc<Queue>,
    /// Unique for the life of the process.
    pub id: u64,
    pub options: Options,
    pub hints: Mutex<Hints>,
    /// The program has the list's handle, so the queue may have work that we have not counted.
    is_exposed: AtomicBool,
    branches: Mutex<Vec<Branch>>,
    /// The latest event that it has waited for on each of a few queues, as a queue's ID and a position.
    followed: Mutex<[(u64, u64); 8]>,
    key: ResourceKey,
}

/// A queue on which a stream's graphs run a side branch, on any device.
#[derive(Clone)]
pub struct Branch {
    pub session: Arc<Session>,
    pub queue: Arc<Queue>,
}

#[derive(Default)]
pub struct Options {
    pub flags: StreamFlags,
    pub priority: i32,
    /// Stored and reported, not enforced. Empty for all processors.
    pub processor_mask: Vec<u32>,
}

/// Stored and reported. They have no effect.
#[derive(Clone, Copy, Default)]
pub struct Hints {
    pub window: hipAccessPolicyWindow,
    pub wait_policy: Option<u32>,
}

impl Options {
    fn level(&self) -> ze::Priority {
        match self.priority {
            ..0 => ze::Priority::High,
            0 => ze::Priority::Normal,
            1.. => ze::Priority::Low,
        }
    }
}

/// Makes a stream. It runs on `native`, an immediate list with its in-order flag, if that is given.
pub fn create(device: &'static Device, mut options: Options, native: Option<(usize, bool)>) -> Result<usize> {
    let legacy = Stream::legacy(device)?;
    let session = legacy.session.clone();
    let is_blocking = !options.flags.contains(hipStreamNonBlocking);
    let role = if is_blocking { Role::Blocking(legacy.queue.clone()) } else { Role::NonBlocking };
    options.priority = options.priority.clamp(PRIORITIES.1, PRIORITIES.0);

    let queue = match native {
        Some((list, in_order)) => Queue::new(&session.queues, role, ze::List::adopt(&session.events, list, in_order)),
        None => session.new_queue(role, options.level()),
    }?;
    let make = |handle| Stream::new(handle, session.clone(), queue.clone(), options, native.is_some());
    let (handle, stream) = STREAMS.insert_with(make).inspect_err(|_| queue.retire())?;
    session.resources.add(Stage::Stream, stream.clone());
    if session.queues.is_closed() {
        // A reset may have released the session's streams already, and would not come back for this one.
        stream.remove_handle();
        return Err(Error::ContextIsDestroyed);
    }
    Ok(handle)
}

/// The stream's work goes on.
pub fn destroy(handle: usize) -> Result {
    let stream = STREAMS.get(handle).filter(|stream| stream.remove_handle()).ok_or(Error::ContextIsDestroyed)?;
    stream.count_native_work();
    let branches = std::mem::take(&mut *stream.branches.lock());
    branches.iter().map(|branch| &branch.queue).chain([&stream.queue]).for_each(Queue::retire);
    Ok(())
}

impl Resource for Stream {
    fn key(&self) -> &ResourceKey {
        &self.key
    }

    fn release(&self) {
        self.remove_handle();
        // The session closes its own queues, but not those on other devices.
        let branches = std::mem::take(&mut *self.branches.lock());
        let elsewhere = branches.iter().filter(|branch| !Arc::ptr_eq(&branch.session, &self.session));
        elsewhere.for_each(|branch| branch.queue.retire());
    }
}

impl Stream {
    fn new(handle: usize, session: Arc<Session>, queue: Arc<Queue>, options: Options, is_exposed: bool) -> Arc<Self> {
        if let Some(Some(track)) = queue.inspect(|list, _| list.track()) {
            trace::write(&Record::Stream { track, device: session.device.ordinal(), is_default: queue.is_legacy() });
        }
        static MADE: AtomicU64 = AtomicU64::new(1);
        Arc::new(Self {
            handle,
            session,
            queue,
            id: MADE.fetch_add(1, Ordering::Relaxed),
            options,
            hints: Mutex::leaf(Hints::default()),
            is_exposed: AtomicBool::new(is_exposed),
            branches: Mutex::new(Rank::Branches, Vec::new()),
            followed: Mutex::leaf(Default::default()),
            key: ResourceKey::default(),
        })
    }

    /// Makes its handle stale, and takes it out of any capture. Returns `false` if another thread has done that.
    #[inline]
    fn remove_handle(&self) -> bool {
        let was_live = STREAMS.remove(self.handle).is_some();
        self.session.resources.remove(self);
        capture::leave_where(|stream| stream.handle == self.handle);
        was_live
    }

    /// The stream behind a `hipStream_t`.
    #[inline(always)]
    pub fn get(handle: usize) -> Result<Arc<Self>> {
        match handle {
            0 | hipStreamLegacy | hipStreamPerThread => Self::default_of(handle),
            _ => STREAMS.get(handle).ok_or(Error::ContextIsDestroyed),
        }
    }

    /// Locks the queue, orders it after its peers, and has `operation` append to it. This is refused during a capture.
    #[inline]
    pub fn submit<T>(&self, operation: impl FnOnce(&mut LockedQueue) -> Result<T>) -> Result<T> {
        self.session.status()?;
        capture::refuse_on(self)?;
        self.session.switch_to(&self.queue)?;
        self.queue.submit(operation)
    }

    /// Called once the wait for `point` is appended.
    pub fn note_wait(&self, point: &Point) {
        let (awaited, followed) = (point.queue_and_position(), &mut *self.followed.lock());
        followed[awaited.0 as usize % followed.len()] = awaited;
    }

    /// Whether it is known to have waited for an event at or after `point`.
    pub fn follows(&self, point: &Point) -> bool {
        let (queue, position) = point.queue_and_position();
        self.followed.lock().iter().any(|&(other, reached)| other == queue && reached >= position)
    }

    /// A different branch for each of these sessions, in their order.
    pub fn branches(&self, sessions: &[Weak<Session>]) -> Result<Vec<Branch>> {
        if sessions.is_empty() {
            return Ok(Vec::new());
        }
        let mut chosen = Vec::with_capacity(sessions.len());
        let mut branches = self.branches.lock();
        let closed: Vec<_> = branches.extract_if(.., |branch| branch.session.queues.is_closed()).collect();
        for (index, wanted) in sessions.iter().enumerate() {
            let taken = sessions[..index].iter().filter(|earlier| earlier.ptr_eq(wanted)).count();
            let known = branches.iter().filter(|branch| Arc::as_ptr(&branch.session) == wanted.as_ptr()).nth(taken);
            chosen.push(match known {
                Some(branch) => branch.clone(),
                None => {
                    let session = wanted.upgrade().ok_or(Error::ContextIsDestroyed)?;
                    let queue = session.new_queue(Role::Branch, self.options.level())?;
                    branches.push_mut(Branch { session, queue }).clone()
                }
            });
        }
        drop((branches, closed));
        Ok(chosen)
    }

    /// Waits for the stream's work. The legacy stream's includes its peers'.
    pub fn synchronize(&self) -> Result {
        capture::refuse_on(self)?;
        self.count_native_work();
        if self.queue.is_legacy() {
            return self.session.wait_for_queues(|queue| queue.is_legacy() || queue.is_blocking());
        }
        self.finish()
    }

    /// Waits for the operations of this stream alone.
    pub fn finish(&self) -> Result {
        self.session.after_wait(self.session.wait_for_queue(&self.queue))
    }

    /// Whether [`Self::synchronize`] would return at once.
    pub fn query(&self) -> Result<bool> {
        capture::refuse_on(self)?;
        let mut is_idle = self.queue.query();
        if is_idle == Ok(true) && self.is_exposed.load(Ordering::Relaxed) {
            is_idle = self.query_native_work();
        }
        if is_idle == Ok(true) && self.queue.is_legacy() {
            let peers = self.session.queues.active_queues();
            let mut answers = peers.iter().filter(|queue| queue.is_blocking()).map(Queue::query);
            is_idle = answers.find(|answer| *answer != Ok(true)).unwrap_or(Ok(true));
        }
        self.session.after_wait(is_idle)
    }

    /// Makes each of the streams wait for the work so far of all the others.
    pub fn wait_for_each_other(streams: &[Arc<Self>]) -> Result {
        let points =
            streams.iter().map(|stream| stream.submit(|queue| queue.mark(false))).collect::<Result<Vec<_>>>()?;
        streams
            .iter()
            .try_for_each(|stream| stream.submit(|queue| points.iter().try_for_each(|point| queue.wait(point))))
    }

    /// Hands the program the list's handle, and whether the list is in order by itself.
    pub fn expose(&self) -> Result<(usize, bool)> {
        self.is_exposed.store(true, Ordering::Relaxed);
        self.session.is_exposed.store(true, Ordering::Relaxed);
        let exposed = self.queue.inspect(|list, _| list.expose()).ok_or(Error::ContextIsDestroyed)??;
        self.queue.append_owed_marker().map(|()| exposed)
    }

    /// Whether what the program has appended to the list by itself has ended.
    fn query_native_work(&self) -> Result<bool> {
        /// If the list cannot be queried, a marker is appended. An idle list gets this many nanoseconds to reach it.
        const MARKER_TIME: u64 = 20_000_000;
        self.count_native_work();
        if self.queue.inspect(|list, _| list.waiter().is_some()) == Some(true) {
            return self.queue.query();
        }
        self.queue.checkpoint()?.map_or(Ok(true), |point| point.wait(MARKER_TIME))
    }

    /// Counts whatever the program has appended to the list by itself as one operation.
    fn count_native_work(&self) {
        if self.is_exposed.load(Ordering::Relaxed) {
            // The wait that follows reports the same failure.
            let _ = self.submit(|_| Ok(()));
        }
    }
}

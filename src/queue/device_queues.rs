//! The queues of one device, and which of them have work. Idle queues cost a submission or a wait nothing.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::locked::State;
use super::{AllQueues, Queue};
use crate::error::{Error, Result, ensure};
use crate::sync::{AtomicBool, Mutex, Rank};

pub struct DeviceQueues {
    pub(super) all: Arc<AllQueues>,
    sets: Mutex<Sets>,
    /// Whether `sets.ahead_of_legacy` has a member. It lets the legacy queue check that without the lock.
    is_any_ahead: AtomicBool,
}

/// Queues by ID. A queue's own lock is held while it joins or leaves a set.
#[derive(Default)]
struct Sets {
    open: BTreeMap<u64, Arc<Queue>>,
    /// Those that may have work in flight, which a wait for the device must cover.
    active: BTreeMap<u64, Arc<Queue>>,
    /// The blocking queues with work that the legacy queue has not waited for.
    ahead_of_legacy: BTreeMap<u64, Arc<Queue>>,
    is_closed: bool,
}

impl DeviceQueues {
    pub fn new(all: Arc<AllQueues>) -> Arc<Self> {
        Arc::new(Self { all, sets: Mutex::new(Rank::Leaf, Sets::default()), is_any_ahead: AtomicBool::new(false) })
    }

    pub(super) fn add(&self, queue: &Arc<Queue>) -> Result {
        let mut sets = self.sets.lock();
        ensure(!sets.is_closed, Error::ContextIsDestroyed)?;
        sets.open.insert(queue.id, queue.clone());
        Ok(())
    }

    pub(super) fn remove(&self, queue: &Queue) {
        let mut sets = self.sets.lock();
        sets.open.remove(&queue.id);
        sets.active.remove(&queue.id);
        sets.ahead_of_legacy.remove(&queue.id);
    }

    #[cold]
    pub(super) fn note_work(&self, queue: &Arc<Queue>, state: &mut State) {
        let mut sets = self.sets.lock();
        if !std::mem::replace(&mut state.is_active, true) {
            sets.active.insert(queue.id, queue.clone());
        }
        if queue.is_blocking() && !std::mem::replace(&mut state.is_ahead_of_legacy, true) {
            sets.ahead_of_legacy.insert(queue.id, queue.clone());
            self.is_any_ahead.store(true, Release);
        }
    }

    #[inline]
    pub(super) fn is_any_ahead_of_legacy(&self) -> bool {
        self.is_any_ahead.load(Acquire)
    }

    /// Takes the queue with the lowest ID above `after` out of those that the legacy queue must wait for.
    pub(super) fn take_next_ahead(&self, after: u64) -> Option<Arc<Queue>> {
        let mut sets = self.sets.lock();
        let id = sets.ahead_of_legacy.range(after + 1..).next().map(|(&id, _)| id);
        let queue = id.and_then(|id| sets.ahead_of_legacy.remove(&id));
        self.is_any_ahead.store(!sets.ahead_of_legacy.is_empty(), Release);
        queue
    }

    pub fn is_closed(&self) -> bool {
        self.sets.lock().is_closed
    }

    pub fn open_queues(&self) -> Vec<Arc<Queue>> {
        self.sets.lock().open.values().cloned().collect()
    }

    /// The queues that may have work in flight. Those that are known to be idle leave the set, so that they cost the
    /// next wait nothing.
    pub fn active_queues(&self) -> Vec<Arc<Queue>> {
        let mut queues: Vec<_> = self.sets.lock().active.values().cloned().collect();
        queues.retain(|queue| !(queue.is_known_idle() && self.deactivate(queue)));
        queues
    }

    fn deactivate(&self, queue: &Queue) -> bool {
        let mut state = queue.state.lock();
        let is_idle = queue.is_known_idle();
        if let Some(state) = state.as_mut().filter(|_| is_idle) {
            state.is_active = false;
            self.sets.lock().active.remove(&queue.id);
        }
        is_idle
    }

    /// The first phase of teardown: refuses new queues and work, lets the rest finish, and closes each queue.
    pub fn close(&self) {
        self.sets.lock().is_closed = true;
        let queues = self.open_queues();
        queues.iter().for_each(Queue::seal);
        queues.iter().for_each(Queue::close);
    }
}

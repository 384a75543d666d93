//! The queues of one device, and the implicit order between its legacy queue and its blocking ones.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::lane::State;
use super::{Deferred, Lane, Queue, Role};
use crate::error::{Error, Result, ensure};
use crate::sync::{AtomicBool, Mutex, MutexGuard, Rank};

pub struct Family {
    pub(super) deferred: Arc<Deferred>,
    sets: Mutex<Sets>,
    /// Whether `sets.fresh` has a member, so that a run of legacy operations takes no further lock.
    has_fresh: AtomicBool,
}

/// Queues by their IDs. A queue joins and leaves these under its own lock.
#[derive(Default)]
struct Sets {
    open: BTreeMap<u64, Arc<Queue>>,
    /// Those with work that no device wait has seen end.
    active: BTreeMap<u64, Arc<Queue>>,
    /// The blocking queues with work that the legacy queue has not waited for.
    fresh: BTreeMap<u64, Arc<Queue>>,
    is_closed: bool,
}

impl Family {
    pub fn new(deferred: Arc<Deferred>) -> Arc<Self> {
        Arc::new(Self { deferred, sets: Mutex::new(Rank::Leaf, Sets::default()), has_fresh: AtomicBool::new(false) })
    }

    pub(super) fn admit(&self, queue: &Arc<Queue>) -> Result {
        let mut sets = self.sets.lock();
        ensure(!sets.is_closed, Error::ContextIsDestroyed)?;
        sets.open.insert(queue.id, queue.clone());
        Ok(())
    }

    pub(super) fn dismiss(&self, queue: &Queue) {
        let mut sets = self.sets.lock();
        sets.open.remove(&queue.id);
        sets.active.remove(&queue.id);
        sets.fresh.remove(&queue.id);
    }

    #[cold]
    pub(super) fn note_work(&self, queue: &Arc<Queue>, state: &mut State) {
        let mut sets = self.sets.lock();
        if !std::mem::replace(&mut state.is_active, true) {
            sets.active.insert(queue.id, queue.clone());
        }
        if queue.is_blocking() && !std::mem::replace(&mut state.is_fresh, true) {
            sets.fresh.insert(queue.id, queue.clone());
            self.has_fresh.store(true, Release);
        }
    }

    /// Takes the first queue with an ID past `after` out of the fresh set.
    fn take_fresh(&self, after: u64) -> Option<Arc<Queue>> {
        let mut sets = self.sets.lock();
        let id = sets.fresh.range(after + 1..).next().map(|(&id, _)| id);
        let queue = id.and_then(|id| sets.fresh.remove(&id));
        self.has_fresh.store(!sets.fresh.is_empty(), Release);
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

impl Queue {
    /// Locks this queue, and makes what comes next on it wait for the new work of its peers: a marker is appended to
    /// each such peer, and a wait for it here. The lock is held from the first wait on, so another submitter that
    /// finds no new peers also finds their waits in the list.
    #[inline]
    pub(super) fn add_dependencies_queue_sync(self: &Arc<Self>) -> Result<MutexGuard<'_, Option<State>>> {
        let mut state = self.state.lock();
        match &self.role {
            Role::Legacy if self.family.has_fresh.load(Acquire) => self.follow_blocking_queues(&mut state)?,
            Role::Blocking(legacy) if Lane::is_behind(&state, legacy) => {
                // The legacy queue's lock comes first.
                drop(state);
                return self.follow_legacy_queue(legacy);
            }
            _ => {}
        }
        Ok(state)
    }

    fn follow_blocking_queues(self: &Arc<Self>, state: &mut Option<State>) -> Result {
        let mut lane = Lane::open(self, state)?;
        // Going by rising IDs visits each peer once, however fast they take new work.
        let mut last = 0;
        while let Some(peer) = self.family.take_fresh(last) {
            last = peer.id;
            let mut peer_state = peer.state.lock();
            let followed = Lane::inject(&peer, &mut peer_state)
                .and_then(|marker| marker.map_or(Ok(()), |marker| lane.wait(&marker)));
            if let Some(peer_state) = peer_state.as_mut() {
                peer_state.is_fresh = false;
                if followed.is_err() {
                    // The next operation must try again.
                    self.family.note_work(&peer, peer_state);
                }
            }
            followed?;
        }
        Ok(())
    }

    fn follow_legacy_queue<'a>(self: &'a Arc<Self>, legacy: &Arc<Self>) -> Result<MutexGuard<'a, Option<State>>> {
        let mut legacy_state = legacy.state.lock();
        let work = legacy.work.load(Acquire);
        let marker = Lane::inject(legacy, &mut legacy_state)?;
        let mut state = self.state.lock();
        drop(legacy_state);
        let mut lane = Lane::open(self, &mut state)?;
        marker.map_or(Ok(()), |marker| lane.wait(&marker))?;
        lane.state.legacy_seen = work;
        Ok(state)
    }
}

//! What a queue keeps alive until the device has passed it, and who releases it: a wait, or else the host pool.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::{Point, Queue};
use crate::host_pool;
use crate::sync::{AtomicU64, AtomicUsize, Mutex, Rank, assert_unlocked};
use crate::ze::{FOREVER, Marker};

/// Both lists are in the order of their positions.
#[derive(Default)]
pub(super) struct Held {
    objects: VecDeque<(u64, Arc<dyn Send + Sync>)>,
    /// Markers through which the host can learn how far the queue has got.
    gates: VecDeque<(u64, Marker)>,
    /// The position up to which the pool is to release, whether or not anyone waits.
    watched: u64,
    has_watcher: bool,
}

impl Held {
    fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.gates.is_empty()
    }
}

/// What the queues of all devices hold.
pub struct Deferred {
    /// How many queues hold anything.
    holders: AtomicUsize,
    /// The queues that have gates.
    gated: Mutex<BTreeMap<u64, Arc<Queue>>>,
    queues_made: AtomicU64,
}

impl Default for Deferred {
    fn default() -> Self {
        let gated = Mutex::new(Rank::Leaf, BTreeMap::new());
        Self { holders: AtomicUsize::new(0), gated, queues_made: AtomicU64::new(0) }
    }
}

impl Deferred {
    /// IDs start at 1.
    pub(super) fn new_queue_id(&self) -> u64 {
        self.queues_made.fetch_add(1, Relaxed) + 1
    }

    #[inline]
    pub(super) fn any(&self) -> bool {
        self.holders.load(Acquire) != 0
    }

    /// Releases whatever has completed, on every queue.
    #[inline]
    pub fn sweep(&self) {
        if self.any() {
            let queues: Vec<_> = self.gated.lock().values().cloned().collect();
            for queue in queues {
                while queue.pass_first_gate(0) {}
                queue.release();
            }
        }
    }
}

impl Queue {
    fn change_held<T>(self: &Arc<Self>, change: impl FnOnce(&mut Held) -> T) -> T {
        let (mut held, deferred) = (self.held.lock(), &self.family.deferred);
        let (was_empty, had_gates) = (held.is_empty(), !held.gates.is_empty());
        let result = change(&mut held);
        match (was_empty, held.is_empty()) {
            (true, false) => drop(deferred.holders.fetch_add(1, AcqRel)),
            (false, true) => drop(deferred.holders.fetch_sub(1, AcqRel)),
            _ => {}
        }
        match (had_gates, !held.gates.is_empty()) {
            (false, true) => drop(deferred.gated.lock().insert(self.id, self.clone())),
            (true, false) => drop(deferred.gated.lock().remove(&self.id)),
            _ => {}
        }
        result
    }

    pub(super) fn hold(self: &Arc<Self>, position: u64, object: Arc<dyn Send + Sync>) {
        self.change_held(|held| held.objects.push_back((position, object)));
    }

    /// The pool waits for a watched gate.
    pub(super) fn add_gate(self: &Arc<Self>, gate: &Point, is_watched: bool) {
        let needs_watcher = self.change_held(|held| {
            held.gates.push_back((gate.position, gate.marker.clone()));
            if is_watched {
                held.watched = gate.position;
            }
            is_watched && !std::mem::replace(&mut held.has_watcher, true)
        });
        if needs_watcher {
            let queue = self.clone();
            host_pool::spawn(move || queue.watch());
        }
    }

    pub(super) fn gate_past(self: &Arc<Self>, target: u64) -> Option<Point> {
        let (position, marker) = self.held.lock().gates.back().filter(|gate| gate.0 >= target).cloned()?;
        Some(Point { queue: self.clone(), position, marker })
    }

    /// Waits for the first gate that is not known to be passed. Gives `false` if there is none or it stays shut.
    fn pass_first_gate(&self, timeout: u64) -> bool {
        let held = self.held.lock();
        let completed = self.completed.load(Acquire);
        let gate = held.gates.get(held.gates.partition_point(|gate| gate.0 <= completed)).cloned();
        drop(held);
        let passed = gate.filter(|(_, marker)| marker.wait(timeout) == Ok(true));
        passed.map(|(position, _)| self.completed.fetch_max(position, AcqRel)).is_some()
    }

    fn watch(self: &Arc<Self>) {
        loop {
            let target = self.held.lock().watched;
            while self.completed.load(Acquire) < target && self.pass_first_gate(FOREVER) {
                self.release();
            }
            self.release();
            // After a fault the target is never reached, and closing the queue releases the rest.
            let mut held = self.held.lock();
            if held.watched == target {
                held.has_watcher = false;
                return;
            }
        }
    }

    /// Drops what the device is known to have passed. A destructor may wait again.
    pub(super) fn release(self: &Arc<Self>) {
        if host_pool::serving().is_some() && self.held.lock().has_watcher {
            // No destructor runs inside a host function. The watcher will come to it.
            return;
        }
        let released = self.change_held(|held| {
            let completed = self.completed.load(Acquire);
            let objects = held.objects.partition_point(|object| object.0 <= completed);
            let gates = held.gates.partition_point(|gate| gate.0 <= completed);
            (Vec::from_iter(held.objects.drain(..objects)), Vec::from_iter(held.gates.drain(..gates)))
        });
        assert_unlocked();
        drop(released);
    }
}

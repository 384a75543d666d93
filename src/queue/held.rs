//! Resources that a queue keeps alive until the device has finished with them.
//!
//! Each is held at a position of the queue, and is dropped once `completed` has reached that position. The host learns
//! how far the device is from *checkpoints*, which are markers with their positions. Say a staging buffer is held at
//! position 7, and a checkpoint follows at 8. A wait for the stream raises `completed` and drops the buffer. If the
//! program never waits, a job of the host pool, the *watcher*, waits for the checkpoint and does the same.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use super::{Point, Queue};
use crate::host_pool;
use crate::sync::{AtomicUsize, Mutex, Rank, assert_unlocked};
use crate::ze::{FOREVER, Marker};

/// Both lists are in the order of their positions.
#[derive(Default)]
pub(super) struct HeldResources {
    objects: VecDeque<(u64, Arc<dyn Send + Sync>)>,
    /// Markers through which the host can learn how far the queue has got.
    checkpoints: VecDeque<(u64, Marker)>,
    /// The position up to which the pool is to release, whether or not anyone waits.
    watched: u64,
    has_watcher: bool,
}

impl HeldResources {
    fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.checkpoints.is_empty()
    }
}

/// Tracks which queues, of all devices, have resources to release.
pub struct DeferredReleases {
    /// How many queues hold anything.
    holders: AtomicUsize,
    /// The queues that have checkpoints, by ID.
    with_checkpoints: Mutex<BTreeMap<u64, Arc<Queue>>>,
}

impl Default for DeferredReleases {
    fn default() -> Self {
        Self { holders: AtomicUsize::new(0), with_checkpoints: Mutex::new(Rank::Leaf, BTreeMap::new()) }
    }
}

impl DeferredReleases {
    #[inline]
    pub(super) fn any(&self) -> bool {
        self.holders.load(Acquire) != 0
    }

    /// Releases whatever has completed, on every queue.
    #[inline]
    pub fn sweep(&self) {
        if self.any() {
            let queues: Vec<_> = self.with_checkpoints.lock().values().cloned().collect();
            for queue in queues {
                while queue.pass_first_checkpoint(0) {}
                queue.release();
            }
        }
    }
}

impl Queue {
    fn change_held<T>(self: &Arc<Self>, change: impl FnOnce(&mut HeldResources) -> T) -> T {
        let (mut held, deferred) = (self.held.lock(), &self.device_queues.all.deferred);
        let (was_empty, had_checkpoints) = (held.is_empty(), !held.checkpoints.is_empty());
        let result = change(&mut held);
        match (was_empty, held.is_empty()) {
            (true, false) => drop(deferred.holders.fetch_add(1, AcqRel)),
            (false, true) => drop(deferred.holders.fetch_sub(1, AcqRel)),
            _ => {}
        }
        match (had_checkpoints, !held.checkpoints.is_empty()) {
            (false, true) => drop(deferred.with_checkpoints.lock().insert(self.id, self.clone())),
            (true, false) => drop(deferred.with_checkpoints.lock().remove(&self.id)),
            _ => {}
        }
        result
    }

    /// Returns `false` if it was the last to be held already, and now only stays longer.
    pub(super) fn hold(self: &Arc<Self>, position: u64, object: Arc<dyn Send + Sync>) -> bool {
        self.change_held(|held| {
            let is_new = held.objects.pop_back_if(|(_, last)| Arc::ptr_eq(last, &object)).is_none();
            held.objects.push_back((position, object));
            is_new
        })
    }

    /// With `is_watched`, the host pool waits for the checkpoint and releases what is held before it.
    pub(super) fn add_checkpoint(self: &Arc<Self>, checkpoint: &Point, is_watched: bool) {
        let needs_watcher = self.change_held(|held| {
            held.checkpoints.push_back((checkpoint.position, checkpoint.marker.clone()));
            if is_watched {
                held.watched = checkpoint.position;
            }
            is_watched && !std::mem::replace(&mut held.has_watcher, true)
        });
        if needs_watcher {
            let queue = self.clone();
            host_pool::spawn(move || queue.watch());
        }
    }

    pub(super) fn checkpoint_past(self: &Arc<Self>, target: u64) -> Option<Point> {
        let (position, marker) =
            self.held.lock().checkpoints.back().filter(|checkpoint| checkpoint.0 >= target).cloned()?;
        Some(Point { queue: self.clone(), position, marker })
    }

    /// Waits for the first checkpoint that is not known to be passed. Returns `false` if there is none, or on a
    /// timeout.
    fn pass_first_checkpoint(&self, timeout: u64) -> bool {
        let held = self.held.lock();
        let completed = self.completed.load(Acquire);
        let checkpoint =
            held.checkpoints.get(held.checkpoints.partition_point(|checkpoint| checkpoint.0 <= completed)).cloned();
        drop(held);
        let passed = checkpoint.filter(|(_, marker)| marker.wait(timeout) == Ok(true));
        passed.map(|(position, _)| self.completed.fetch_max(position, AcqRel)).is_some()
    }

    fn watch(self: &Arc<Self>) {
        loop {
            let target = self.held.lock().watched;
            while self.completed.load(Acquire) < target && self.pass_first_checkpoint(FOREVER) {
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
        if host_pool::current_host_call_queue().is_some() && self.held.lock().has_watcher {
            // No destructor runs inside a host function. The watcher will release the objects.
            return;
        }
        let released = self.change_held(|held| {
            let completed = self.completed.load(Acquire);
            let objects = held.objects.partition_point(|object| object.0 <= completed);
            let checkpoints = held.checkpoints.partition_point(|checkpoint| checkpoint.0 <= completed);
            (Vec::from_iter(held.objects.drain(..objects)), Vec::from_iter(held.checkpoints.drain(..checkpoints)))
        });
        assert_unlocked();
        drop(released);
    }
}

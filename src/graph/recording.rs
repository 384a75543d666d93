//! A chain of plain commands in a closed list, which a launch then appends with one call.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::Result;
use crate::module::KernelCache;
use crate::queue::{LockedQueue, Point};
use crate::sync::Mutex;
use crate::ze::List;

/// Most drivers may patch a list when it is submitted, so one in flight is not submitted again. With this many in
/// flight the device is far enough behind for a launch to append its commands singly.
const MAX_RECORDINGS: usize = 8;

/// `list` is declared first, because it must be dropped before its kernels.
pub struct Recording {
    pub list: List,
    pub kernels: KernelCache,
    pub can_replay_in_flight: bool,
}

/// The recordings of one plan.
pub struct Recordings {
    /// Oldest first, each with the end of its last launch if the next must wait for that. A launch takes one out while
    /// it appends it.
    launched: Mutex<Vec<(Arc<Recording>, Option<Point>)>>,
    made: AtomicUsize,
}

impl Recordings {
    pub fn new() -> Self {
        Self { launched: Mutex::leaf(Vec::new()), made: AtomicUsize::new(0) }
    }

    /// An idle recording, or a new one if there is room. On `None`, the launch appends its commands singly.
    pub fn take(&self, record: impl FnOnce() -> Option<Recording>) -> Option<Arc<Recording>> {
        let mut launched = self.launched.lock();
        let is_ready = launched.first().is_some_and(|(_, end)| end.as_ref().is_none_or(Point::has_passed));
        let idle = is_ready.then(|| launched.remove(0));
        drop(launched);
        let has_room = || self.made.fetch_add(1, Ordering::Relaxed) < MAX_RECORDINGS;
        idle.map(|(recording, _)| recording).or_else(|| has_room().then(record)?.map(Arc::new))
    }

    /// Called once `queue` has taken the recording's commands.
    pub fn put_back(&self, recording: Arc<Recording>, queue: &mut LockedQueue) -> Result {
        let end = (!recording.can_replay_in_flight).then(|| queue.mark_reusing()).transpose()?;
        self.launched.lock().push((recording, end));
        Ok(())
    }
}

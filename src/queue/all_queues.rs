//! What the queues of all devices share.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::held::DeferredReleases;

#[derive(Default)]
pub struct AllQueues {
    pub deferred: DeferredReleases,
    made: AtomicU64,
    /// Whether any queue has ever waited for a value. Only then do queues keep track of their waits.
    pub(super) has_value_waits: AtomicBool,
}

impl AllQueues {
    /// IDs start at 1.
    pub(super) fn new_id(&self) -> u64 {
        self.made.fetch_add(1, Relaxed) + 1
    }
}

//! Where queues stand at waits. One for a value may never end, and then neither do those that wait for its queue.
//!
//! From a program's first wait for a value on, each wait lies between two markers. A queue is *stalled* while the first
//! of those is signalled and the second is not.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;

use super::{LockedQueue, Queue};
use crate::error::Result;
use crate::ze::Marker;

/// A queue's waits, oldest first.
#[derive(Default)]
pub(super) struct Waits(VecDeque<Wait>);

struct Wait {
    before: Marker,
    end: Marker,
    is_for_value: bool,
}

#[derive(Default)]
pub struct Standing {
    pub value_waits: usize,
    pub is_stalled: bool,
}

impl Waits {
    /// Forgets those that have ended. After a fault, all have.
    fn pending(&mut self) -> &mut VecDeque<Wait> {
        while self.0.pop_front_if(|wait| wait.end.wait(0) != Ok(false)).is_some() {}
        &mut self.0
    }
}

impl LockedQueue<'_> {
    /// `append` appends one wait for a value.
    pub fn wait_for_value(&mut self, append: impl FnOnce(&mut Self) -> Result) -> Result {
        self.queue.device_queues.all.has_value_waits.store(true, Relaxed);
        let before = self.mark(false)?.marker;
        append(self)?;
        let end = self.mark(false)?.marker;
        self.state.waits.pending().push_back(Wait { before, end, is_for_value: true });
        Ok(())
    }

    /// Comes before a wait for `marker`.
    #[inline]
    pub(super) fn note_wait(&mut self, marker: &Marker) -> Result {
        if self.queue.device_queues.all.has_value_waits.load(Relaxed) {
            let before = self.mark(false)?.marker;
            self.state.waits.pending().push_back(Wait { before, end: marker.clone(), is_for_value: false });
        }
        Ok(())
    }
}

impl Queue {
    pub fn standing(&self) -> Standing {
        let mut state = self.state.lock();
        let Some(waits) = state.as_mut().map(|state| state.waits.pending()) else { return Standing::default() };
        Standing {
            value_waits: waits.iter().filter(|wait| wait.is_for_value).count(),
            is_stalled: waits.front().is_some_and(|wait| wait.before.wait(0) == Ok(true)),
        }
    }
}

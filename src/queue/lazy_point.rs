//! Points whose marker is appended only once it is needed.
//!
//! The launches of one graph follow each other, so the next must find the end of the last, on whichever stream that
//! was. But a marker costs a GPU's driver about as much as the launch, and most graphs are launched again on the same
//! stream, or after a wait. So the queue only *owes* the marker. It appends that when another queue asks for it, or
//! before its own next operation, which might wait for anything. It owes nothing once the point is dropped or passed.

use std::sync::atomic::Ordering::Acquire;
use std::sync::{Arc, OnceLock, Weak};

use super::{LockedQueue, Point, Queue};
use crate::error::Result;

pub struct LazyPoint {
    queue: Arc<Queue>,
    position: u64,
    /// Filled under the queue's lock. `None` once it is waived.
    marked: Option<Arc<OnceLock<Point>>>,
}

/// The queue's side of a [`LazyPoint`].
pub(super) struct OwedMarker {
    position: u64,
    marked: Weak<OnceLock<Point>>,
}

impl LazyPoint {
    pub fn is_on(&self, queue: &Queue) -> bool {
        std::ptr::eq(&*self.queue, queue)
    }

    pub fn is_known_passed(&self) -> bool {
        self.queue.completed.load(Acquire) >= self.position
    }

    /// Saves the marker, for a point that is about to be replaced. Until then it stands for all of its queue's work.
    pub fn waive(&mut self) {
        self.marked = None;
    }

    /// What another queue must wait for, if anything. No queue may be locked.
    pub fn point(&self) -> Result<Option<Point>> {
        let Some(marked) = &self.marked else { return self.queue.marker() };
        self.queue.append_owed_marker().map(|()| marked.get().cloned())
    }
}

impl LockedQueue<'_> {
    /// The point after the commands so far. No command may follow it in the same operation.
    pub fn mark_lazily(&mut self) -> Result<LazyPoint> {
        let (position, marked) = (self.state.position, Arc::default());
        self.state.owed = Some(OwedMarker { position, marked: Arc::downgrade(&marked) });
        // The program's own commands come without notice.
        if self.state.list.is_exposed() {
            self.append_owed_marker()?;
        }
        Ok(LazyPoint { queue: self.queue.clone(), position, marked: Some(marked) })
    }

    #[inline(never)]
    pub(super) fn append_owed_marker(&mut self) -> Result {
        let owed = self.state.owed.as_ref().filter(|owed| self.queue.completed.load(Acquire) < owed.position);
        if let Some(marked) = owed.and_then(|owed| owed.marked.upgrade()) {
            let point = self.mark_reusing()?;
            marked.get_or_init(|| point);
        }
        self.state.owed = None;
        Ok(())
    }
}

impl Queue {
    /// Must precede any command that does not come through [`Self::submit`].
    pub fn append_owed_marker(self: &Arc<Self>) -> Result {
        self.state.lock().as_mut().map_or(Ok(()), |state| LockedQueue::new(self, state).append_owed_marker())
    }
}

//! A queue while it is locked.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::{Point, Queue};
use crate::error::{Error, Result};
use crate::stream::Scratch;
use crate::ze::{FOREVER, List, ListWaiter, Marker};

/// How many objects may be held before a gate is set for them, so that a program that never waits stays bounded.
const UNGATED_LIMIT: u32 = 64;

/// The list goes first: kernels and buffers may be destroyed only after it.
pub(super) struct State {
    pub list: List,
    pub scratch: Scratch,
    pub position: u64,
    /// The position after the last command. Operations that need none move only `position`.
    appended: u64,
    /// What [`Lane::mark_briefly`] gave last, with its position.
    spare: Option<(u64, Marker)>,
    /// The legacy queue's `work` when this one last waited for it.
    pub legacy_seen: u64,
    /// Whether the family has this queue among those that the legacy queue must wait for.
    pub is_fresh: bool,
    /// Whether the family has this queue among those that a device wait covers.
    pub is_active: bool,
    pub is_sealed: bool,
    /// Objects held since the last gate that the pool watches.
    ungated: u32,
}

impl State {
    pub fn new(list: List) -> Self {
        let scratch = Scratch::default();
        Self {
            list,
            scratch,
            position: 0,
            appended: 0,
            spare: None,
            legacy_seen: 0,
            is_fresh: false,
            is_active: false,
            is_sealed: false,
            ungated: 0,
        }
    }
}

pub struct Lane<'a> {
    pub(super) queue: &'a Arc<Queue>,
    pub(super) state: &'a mut State,
}

impl<'a> Lane<'a> {
    pub(super) fn new(queue: &'a Arc<Queue>, state: &'a mut State) -> Self {
        Self { queue, state }
    }

    /// For new operations.
    #[inline]
    pub(super) fn open(queue: &'a Arc<Queue>, state: &'a mut Option<State>) -> Result<Self> {
        match state {
            Some(state) if !state.is_sealed => Ok(Self { queue, state }),
            _ => Err(Error::ContextIsDestroyed),
        }
    }

    /// Appends a marker for a peer. It is not new work.
    pub(super) fn inject(queue: &'a Arc<Queue>, state: &'a mut Option<State>) -> Result<Option<Point>> {
        match state {
            Some(state) if !queue.is_known_idle() => Self { queue, state }.mark_briefly().map(Some),
            _ => Ok(None),
        }
    }

    pub(super) fn position(&self) -> u64 {
        self.state.position
    }

    pub(super) fn waiter(&self) -> Option<ListWaiter> {
        self.state.list.waiter()
    }

    /// Publishes the operation that began at `start` as new work.
    #[inline]
    pub(super) fn end_operation(&mut self, start: u64) {
        self.state.position = self.state.position.max(start + 1);
        self.queue.work.store(self.state.position, Release);
        if !self.state.is_active || (!self.state.is_fresh && self.queue.is_blocking()) {
            self.queue.family.note_work(self.queue, self.state);
        }
    }

    /// The list, to append to.
    #[inline]
    pub fn list(&mut self) -> &mut List {
        self.parts().0
    }

    /// The list, to append to, and the stream's own state.
    #[inline]
    pub fn parts(&mut self) -> (&mut List, &mut Scratch) {
        self.state.position += 1;
        self.state.appended = self.state.position;
        (&mut self.state.list, &mut self.state.scratch)
    }

    #[inline]
    pub fn scratch(&mut self) -> &mut Scratch {
        &mut self.state.scratch
    }

    /// Appends a marker after all that came before.
    pub fn mark(&mut self, timed: bool) -> Result<Point> {
        let marker = self.list().mark(timed)?;
        let point = Point { queue: self.queue.clone(), position: self.state.position, marker };
        if let Some(keepsake) = point.marker.keepsake() {
            self.hold(keepsake);
        }
        if self.state.ungated >= UNGATED_LIMIT {
            self.watch(&point);
        }
        Ok(point)
    }

    /// Moves a point here, if that is cheaper than a new one. Takes no lock.
    pub fn mark_again(&mut self, point: &mut Point) -> Result<bool> {
        let is_here = point.is_on(self.queue);
        let is_moved =
            is_here && self.has_nothing_after(point.position) || self.list().mark_again(&mut point.marker)?;
        if is_moved {
            point.position = self.state.position;
            if !is_here {
                point.queue = self.queue.clone();
            }
        }
        Ok(is_moved)
    }

    /// As [`Self::mark`] without a time, for a point that is soon dropped, so that its marker can serve again.
    pub fn mark_briefly(&mut self) -> Result<Point> {
        let spare = self.state.spare.take();
        let mut point = spare.map(|(position, marker)| Point { queue: self.queue.clone(), position, marker });
        if !point.as_mut().map_or(Ok(false), |point| self.mark_again(point))? {
            point = None;
        }
        let point = point.map_or_else(|| self.mark(false), Ok)?;
        self.state.spare = Some((point.position, point.marker.clone()));
        Ok(point)
    }

    pub(super) fn has_nothing_after(&self, position: u64) -> bool {
        self.state.appended <= position && !self.state.list.is_exposed()
    }

    /// Makes later commands wait for a point of any queue.
    pub fn wait(&mut self, point: &Point) -> Result {
        if point.is_on(self.queue) || point.is_known_passed() { Ok(()) } else { self.wait_for_marker(&point.marker) }
    }

    pub fn wait_for_marker(&mut self, marker: &Marker) -> Result {
        if !self.state.list.can_wait_for(marker) {
            // Events do not cross contexts, so the host passes the signal on. The other context reports its own faults.
            self.state.list.follow(marker)?;
            let marker = marker.clone();
            return self.call(move |_| _ = marker.wait(FOREVER));
        }
        self.list().wait(marker)?;
        marker.keepsake().map_or(Ok(()), |keepsake| self.keep(keepsake))
    }

    /// Keeps something small alive until the commands so far have ended, and possibly for a while longer.
    pub fn keep(&mut self, object: Arc<dyn Send + Sync>) -> Result {
        self.hold(object);
        if self.state.ungated >= UNGATED_LIMIT { self.mark(false).map(drop) } else { Ok(()) }
    }

    /// Keeps something alive until the commands so far have ended. The pool or a wait then drops it, under no lock.
    pub fn defer(&mut self, object: Arc<dyn Send + Sync>) -> Result {
        self.defer_to_point(object).map(drop)
    }

    /// As [`Self::defer`], and gives the point at which the object may go.
    pub fn defer_to_point(&mut self, object: Arc<dyn Send + Sync>) -> Result<Point> {
        // The next position, because the device may already be known to have passed this one.
        self.state.position += 1;
        self.hold(object);
        self.state.ungated = UNGATED_LIMIT;
        self.mark(false)
    }

    pub(super) fn hold(&mut self, object: Arc<dyn Send + Sync>) {
        self.state.ungated += 1;
        self.queue.hold(self.state.position, object);
    }

    fn watch(&mut self, point: &Point) {
        self.state.ungated = 0;
        self.queue.add_gate(point, true);
    }

    /// A gate at or past `target`, which is appended if there is none yet.
    pub(super) fn gate_past(&mut self, target: u64) -> Result<Point> {
        if let Some(gate) = self.queue.gate_past(target) {
            return Ok(gate);
        }
        let gate = self.mark(false)?;
        self.queue.add_gate(&gate, false);
        Ok(gate)
    }

    /// Whether the legacy queue has work that this one has not waited for, and that may not have ended.
    #[inline]
    pub(super) fn is_behind(state: &Option<State>, legacy: &Queue) -> bool {
        let work = legacy.work.load(Acquire);
        state.as_ref().is_some_and(|state| state.legacy_seen < work) && legacy.completed.load(Acquire) < work
    }
}

//! A queue while it is locked. Everything is appended through this.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::lazy_point::OwedMarker;
use super::stalls::Waits;
use super::{Point, Queue};
use crate::error::{Error, Result};
use crate::type_map::TypeMap;
use crate::ze::{FOREVER, List, ListWaiter, Marker};

/// Once so many objects are held, the host pool is asked to release them, since the program may never wait.
const MAX_UNWATCHED: u32 = 64;

/// `list` is declared first, because it must be dropped before the kernels and buffers that it uses.
pub(super) struct State {
    pub list: List,
    /// What higher layers keep for this queue, such as its kernel objects.
    pub attachments: TypeMap,
    pub position: u64,
    /// The position after the last command. An operation that appends no command only advances `position`.
    appended: u64,
    /// What [`LockedQueue::mark_reusing`] returned last, with its position.
    newest_marker: Option<(u64, Marker)>,
    /// The marker that must come before the next operation.
    pub owed: Option<OwedMarker>,
    /// The legacy queue's `work` when this one last waited for it.
    pub legacy_seen: u64,
    /// Whether `DeviceQueues` lists this queue among those that the legacy queue must wait for.
    pub is_ahead_of_legacy: bool,
    /// Whether `DeviceQueues` lists this queue among those that a wait for the device covers.
    pub is_active: bool,
    pub is_sealed: bool,
    pub waits: Waits,
    /// The number of objects held since the last checkpoint that the host pool waits for.
    unwatched: u32,
}

impl State {
    pub fn new(list: List) -> Self {
        Self {
            list,
            attachments: TypeMap::new(),
            position: 0,
            appended: 0,
            newest_marker: None,
            owed: None,
            legacy_seen: 0,
            is_ahead_of_legacy: false,
            is_active: false,
            is_sealed: false,
            waits: Waits::default(),
            unwatched: 0,
        }
    }
}

pub struct LockedQueue<'a> {
    pub(super) queue: &'a Arc<Queue>,
    pub(super) state: &'a mut State,
}

impl<'a> LockedQueue<'a> {
    pub(super) fn new(queue: &'a Arc<Queue>, state: &'a mut State) -> Self {
        Self { queue, state }
    }

    /// Comes before an operation's first command. Fails if the queue takes no more operations.
    #[inline(always)]
    pub(super) fn open(queue: &'a Arc<Queue>, state: &'a mut Option<State>) -> Result<Self> {
        let state = state.as_mut().filter(|state| !state.is_sealed).ok_or(Error::ContextIsDestroyed)?;
        if state.owed.is_some() {
            LockedQueue { queue, state }.append_owed_marker()?;
        }
        Ok(Self { queue, state })
    }

    /// Appends a marker for a peer to wait for, unless the queue is idle. The marker does not count as new work.
    pub(super) fn inject(queue: &'a Arc<Queue>, state: &'a mut Option<State>) -> Result<Option<Point>> {
        match state {
            Some(state) if !queue.is_known_idle() => Self { queue, state }.mark_reusing().map(Some),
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
        if !self.state.is_active || (!self.state.is_ahead_of_legacy && self.queue.is_blocking()) {
            self.queue.device_queues.note_work(self.queue, self.state);
        }
    }

    /// The list, to append to.
    #[inline]
    pub fn list(&mut self) -> &mut List {
        self.list_and_attachments().0
    }

    /// The list, to append to, and the attachments.
    #[inline]
    pub fn list_and_attachments(&mut self) -> (&mut List, &mut TypeMap) {
        self.state.position += 1;
        self.state.appended = self.state.position;
        (&mut self.state.list, &mut self.state.attachments)
    }

    #[inline]
    pub fn attachments(&mut self) -> &mut TypeMap {
        &mut self.state.attachments
    }

    /// Appends a marker after all that came before.
    pub fn mark(&mut self, timed: bool) -> Result<Point> {
        let marker = self.list().mark(timed)?;
        let point = Point { queue: self.queue.clone(), position: self.state.position, marker };
        if let Some(event) = point.marker.keep_alive() {
            self.hold(event);
        }
        if self.state.unwatched >= MAX_UNWATCHED {
            self.watch(&point);
        }
        Ok(point)
    }

    /// Moves `point` to the end of this queue. Returns `false` if its marker cannot be reused. Takes no lock.
    #[inline]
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

    /// As [`Self::mark`] without a timestamp, but reuses the marker of the previous call if no command has followed
    /// it, or if nobody else holds it and the driver can signal it again.
    pub fn mark_reusing(&mut self) -> Result<Point> {
        let newest_marker = self.state.newest_marker.take();
        let mut point = newest_marker.map(|(position, marker)| Point { queue: self.queue.clone(), position, marker });
        if !point.as_mut().map_or(Ok(false), |point| self.mark_again(point))? {
            point = None;
        }
        let point = point.map_or_else(|| self.mark(false), Ok)?;
        self.state.newest_marker = Some((point.position, point.marker.clone()));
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
        self.note_wait(marker)?;
        if !self.state.list.can_wait_for(marker) {
            // Events do not cross contexts, so the host passes the signal on. The other context reports its own faults.
            self.state.list.follow(marker)?;
            let marker = marker.clone();
            return self.call_on_host(move |_| _ = marker.wait(FOREVER));
        }
        self.list().wait(marker)?;
        marker.keep_alive().map_or(Ok(()), |event| self.keep(event))
    }

    /// Keeps something small alive until the commands so far have ended, and possibly for a while longer.
    pub fn keep(&mut self, object: Arc<dyn Send + Sync>) -> Result {
        self.hold(object);
        if self.state.unwatched >= MAX_UNWATCHED { self.mark(false).map(drop) } else { Ok(()) }
    }

    /// Keeps something alive until the commands so far have ended. The pool or a wait then drops it, under no lock.
    pub fn defer(&mut self, object: Arc<dyn Send + Sync>) -> Result {
        self.defer_to_point(object).map(drop)
    }

    /// As [`Self::defer`], and returns the point after which the object is dropped.
    pub fn defer_to_point(&mut self, object: Arc<dyn Send + Sync>) -> Result<Point> {
        // The present position may already count as completed, which would release the object at once.
        self.state.position += 1;
        self.hold(object);
        self.state.unwatched = MAX_UNWATCHED;
        self.mark(false)
    }

    pub(super) fn hold(&mut self, object: Arc<dyn Send + Sync>) {
        self.state.unwatched += u32::from(self.queue.hold(self.state.position, object));
    }

    fn watch(&mut self, point: &Point) {
        self.state.unwatched = 0;
        self.queue.add_checkpoint(point, true);
    }

    /// A checkpoint at or past `target`. One is appended if there is none yet.
    pub(super) fn checkpoint_past(&mut self, target: u64) -> Result<Point> {
        if let Some(checkpoint) = self.queue.checkpoint_past(target) {
            return Ok(checkpoint);
        }
        let checkpoint = self.mark(false)?;
        self.queue.add_checkpoint(&checkpoint, false);
        Ok(checkpoint)
    }

    /// Whether the legacy queue has work that this one has not waited for, and that may not have ended.
    #[inline]
    pub(super) fn is_behind(state: &Option<State>, legacy: &Queue) -> bool {
        let work = legacy.work.load(Acquire);
        state.as_ref().is_some_and(|state| state.legacy_seen < work) && legacy.completed.load(Acquire) < work
    }
}

//! The state of events.

use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

use level_zero_sys::*;

use crate::config::config;
use crate::error::{Error, Health, Result, lock};
use crate::handle::{Hold, Uses, object};
use crate::like::engine::Engine;
use crate::mark::Mark;
use crate::pages::SharedPages;
use crate::signal::{Deadline, Signal, Waiter, poll};
use crate::threads;

/// The context that an object belongs to.
#[derive(Clone, Copy)]
pub struct ContextId {
    /// Unique in the process, and never 0.
    pub number: u64,
    /// The index of its driver.
    pub driver: usize,
}

pub struct Event {
    pub context: ContextId,
    pub health: Arc<Health>,
    pub state: State,
    pub is_timed: bool,
    pub is_host_visible: bool,
    pub signal_scope: ze_event_scope_flags_t,
    /// The commands that signal it or wait for it.
    pub uses: Uses,
    /// It has been signalled, or a signal submitted, since the last reset.
    pub is_signal_submitted: AtomicBool,
    /// An in-order list has signalled it, after which Intel's driver may treat it as counter-based.
    pub was_signalled_in_order: AtomicBool,
    pub pool: Mutex<Hold>,
}
object!(Event, _ze_event_handle_t, Event);

pub enum State {
    /// The signal is 1 once the host has set it, or the command that does has been through its stream.
    Regular(Arc<Signal>, Mutex<Option<Arc<dyn Mark>>>),
    /// The last command that was submitted to signal it.
    Counter(Mutex<Option<Point>>),
    /// A word that other processes see.
    Shared(Arc<SharedPages>, usize),
}

/// The mark is recorded once `progress` has reached `number`.
#[derive(Clone)]
pub struct Point {
    pub progress: Arc<Signal>,
    pub number: u64,
    pub mark: Option<Arc<dyn Mark>>,
    /// The engine that runs the command, on a device that stands in for a GPU.
    pub engine: Option<Arc<Engine>>,
}

impl State {
    pub fn regular() -> Self {
        Self::Regular(Arc::default(), Mutex::default())
    }
}

impl Event {
    pub fn new(context: ContextId, health: Arc<Health>, state: State) -> Self {
        Self {
            context,
            health,
            state,
            is_timed: false,
            is_host_visible: true,
            signal_scope: ZE_EVENT_SCOPE_FLAG_HOST,
            uses: Uses::default(),
            is_signal_submitted: AtomicBool::new(false),
            was_signalled_in_order: AtomicBool::new(false),
            pool: Mutex::default(),
        }
    }

    pub fn is_counter_based(&self) -> bool {
        matches!(self.state, State::Counter(_))
    }

    pub fn mark(&self) -> Option<Arc<dyn Mark>> {
        match &self.state {
            State::Regular(_, mark) => lock(mark).clone(),
            State::Counter(point) => lock(point).as_ref()?.mark.clone(),
            State::Shared(..) => None,
        }
    }

    pub fn set_from_host(&self) {
        let State::Regular(signal, mark) = &self.state else { return self.set(None) };
        *lock(mark) = None;
        signal.set_and(1, Waiter::resume);
    }

    /// Sets an event that is not counter-based, as of `mark` if there is one.
    pub fn set(&self, mark: Option<Arc<dyn Mark>>) {
        match (&self.state, mark) {
            (State::Regular(signal, slot), mark) => {
                *lock(slot) = mark;
                signal.set(1);
            }
            (State::Shared(pages, index), None) => word(pages, *index).store(1, Release),
            (State::Shared(pages, index), Some(mark)) => {
                let (pages, index) = (pages.clone(), *index);
                threads::run_blocking(move || {
                    // A failed wait means a fault, which must not leave the other process waiting.
                    let _ = mark.wait(Deadline::Never);
                    word(&pages, index).store(1, Release);
                });
            }
            (State::Counter(_), _) => {}
        }
    }

    pub fn clear(&self) {
        match &self.state {
            State::Regular(signal, _) => signal.set(0),
            State::Shared(pages, index) => word(pages, *index).store(0, Release),
            State::Counter(_) => {}
        }
    }

    pub fn wait(&self, deadline: Deadline) -> Result {
        let on_device = |mark: Option<Arc<dyn Mark>>| mark.map_or(Ok(true), |mark| mark.wait(deadline));
        let is_done = match &self.state {
            State::Regular(signal, _) => signal.wait(1, deadline) && on_device(self.mark())?,
            State::Counter(point) => {
                let Some(point) = lock(point).clone() else { return self.health.check() };
                point.progress.wait(point.number, deadline) && on_device(point.mark)?
            }
            State::Shared(pages, index) => poll(deadline, || word(pages, *index).load(Acquire) != 0),
        };
        if is_done { self.health.check() } else { Err(Error::NOT_READY) }
    }

    /// The engine that signals this counter-based event, on a device that stands in for a GPU.
    pub fn engine(&self) -> Option<Arc<Engine>> {
        let State::Counter(point) = &self.state else { return None };
        lock(point).as_ref()?.engine.clone()
    }

    /// Returns `true` if the host need not wait for the event. Then `follow` gets the mark that the device must wait
    /// for.
    #[inline]
    pub fn follow_now(&self, follow: impl Fn(&dyn Mark) -> Result) -> Result<bool> {
        let follow = |mark: &Option<Arc<dyn Mark>>| mark.as_ref().map_or(Ok(()), |mark| follow(&**mark));
        match &self.state {
            State::Regular(signal, mark) if signal.has_reached(1) => follow(&lock(mark))?,
            State::Counter(point) => match &*lock(point) {
                Some(point) if !point.progress.has_reached(point.number) => return Ok(false),
                Some(point) => follow(&point.mark)?,
                None => {}
            },
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn hold(&self) -> Option<Hold> {
        config().strict.then(|| self.uses.hold())
    }
}

fn word(pages: &SharedPages, index: usize) -> &AtomicU64 {
    &pages.words()[index]
}

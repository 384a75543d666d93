//! The state of events.

use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

use level_zero_sys::*;

use crate::api::Context;
use crate::backend::Mark;
use crate::command::{After, Entry, Gate};
use crate::config::config;
use crate::error::{Error, Result, lock};
use crate::handle::{Hold, Uses, object};
use crate::lane::Lane;
use crate::pages::SharedPages;
use crate::signal::{Deadline, Signal, poll};
use crate::threads;

pub struct Event {
    pub context: Arc<Context>,
    pub state: State,
    pub is_timed: bool,
    pub is_host_visible: bool,
    pub signal_scope: ze_event_scope_flags_t,
    /// The commands that signal it or wait for it.
    pub uses: Uses,
    /// It has been signalled, or a signal submitted, since the last reset.
    pub is_spent: AtomicBool,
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
}

impl State {
    pub fn regular() -> Self {
        Self::Regular(Arc::default(), Mutex::default())
    }
}

impl Event {
    pub fn new(context: Arc<Context>, state: State) -> Self {
        Self {
            context,
            state,
            is_timed: false,
            is_host_visible: true,
            signal_scope: ZE_EVENT_SCOPE_FLAG_HOST,
            uses: Uses::default(),
            is_spent: AtomicBool::new(false),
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
        signal.set_and(1, Lane::resume);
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
                let Some(point) = lock(point).clone() else { return self.context.health.check() };
                point.progress.wait(point.number, deadline) && on_device(point.mark)?
            }
            State::Shared(pages, index) => poll(deadline, || word(pages, *index).load(Acquire) != 0),
        };
        if is_done { self.context.health.check() } else { Err(Error::NOT_READY) }
    }

    /// The engine that signals this counter-based event, if a host wait for it would flush that engine.
    pub fn engine_to_flush(&self) -> Option<Arc<Lane>> {
        self.context.driver.like.filter(|profile| profile.event_waits_flush)?;
        let State::Counter(point) = &self.state else { return None };
        let progress = lock(point).as_ref()?.progress.clone();
        self.context.engine_with(&progress)
    }

    /// If the host need not wait for the event, puts the lane's stream behind it and returns `true`.
    #[inline]
    pub fn follow_now(&self, lane: &Lane) -> Result<bool> {
        let follow = |mark: &Option<Arc<dyn Mark>>| mark.as_ref().map_or(Ok(()), |mark| lane.stream.follow(&**mark));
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

    /// Makes `entry` wait for the event, as it stands now if it is counter-based.
    pub fn hold_back(self: &Arc<Self>, entry: &mut Entry) {
        match &self.state {
            State::Regular(signal, _) => {
                // Even if it is set now, an earlier command may be about to reset it.
                entry.holds.extend(self.hold());
                entry.awaits_host |= !self.is_spent.load(Acquire);
                entry.gates.push(Gate::Signal(signal.clone(), 1));
                entry.after.push(After::Event(self.clone()));
            }
            State::Counter(point) => {
                let point = lock(point);
                let Some(point) = &*point else { return };
                if !point.progress.has_reached(point.number) {
                    entry.gates.push(Gate::Signal(point.progress.clone(), point.number));
                }
                entry.after.extend(point.mark.clone().map(After::Mark));
            }
            State::Shared(pages, index) => {
                let (pages, index) = (pages.clone(), *index);
                entry.holds.extend(self.hold());
                entry.awaits_host = true;
                entry.gates.push(Gate::Poll(Box::new(move || word(&pages, index).load(Acquire) != 0)));
            }
        }
    }

    pub fn hold(&self) -> Option<Hold> {
        config().strict.then(|| self.uses.hold())
    }
}

fn word(pages: &SharedPages, index: usize) -> &AtomicU64 {
    &pages.words()[index]
}

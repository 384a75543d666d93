//! The state of events, and how a command's events become its gates and marks.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

use level_zero_sys::*;

use crate::api::{Context, Device};
use crate::backend::Mark;
use crate::command::{After, Command, Entry, Extra, Gate};
use crate::error::{Error, Result, lock, rule};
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

#[derive(Clone)]
pub struct Point {
    progress: Arc<Signal>,
    number: u64,
    mark: Option<Arc<dyn Mark>>,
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

    /// Makes `entry` wait for the event, as it stands now if it is counter-based.
    fn hold_back(self: &Arc<Self>, entry: &mut Entry, lane: &Lane) {
        match &self.state {
            State::Regular(signal, _) => {
                // Even if it is set now, an earlier command may be about to reset it.
                entry.holds.extend(self.hold());
                entry.gates.push(Gate::Signal(signal.clone(), 1));
                entry.after.push(After::Event(self.clone()));
            }
            State::Counter(point) => {
                let point = lock(point);
                // Only in-order lists signal these, so a lane need not wait for its own.
                let Some(point) = point.as_ref().filter(|point| !Arc::ptr_eq(&point.progress, &lane.progress)) else {
                    return;
                };
                if !point.progress.has_reached(point.number) {
                    entry.gates.push(Gate::Signal(point.progress.clone(), point.number));
                }
                entry.after.extend(point.mark.clone().map(After::Mark));
            }
            State::Shared(pages, index) => {
                let (pages, index) = (pages.clone(), *index);
                entry.holds.extend(self.hold());
                entry.gates.push(Gate::Poll(Box::new(move || word(&pages, index).load(Acquire) != 0)));
            }
        }
    }

    fn hold(&self) -> Option<Hold> {
        crate::config::config().strict.then(|| self.uses.hold())
    }
}

fn word(pages: &SharedPages, index: usize) -> &AtomicU64 {
    &pages.words()[index]
}

/// Where an immediate list or a command queue sends its commands.
pub struct Submitter {
    pub lane: Arc<Lane>,
    pub device: &'static Device,
    /// The number of its last command: with the single-FIFO option, the lane holds others' too.
    last: AtomicU64,
    pub uses: Uses,
}

impl Submitter {
    pub fn new(lane: Arc<Lane>, device: &'static Device) -> Self {
        Self { lane, device, last: AtomicU64::new(0), uses: Uses::default() }
    }

    pub fn wait(&self, deadline: Deadline) -> Result {
        self.lane.wait(self.last.load(Acquire), deadline)
    }

    /// Calls must not overlap. `is_in_order` is the flag of the list that the command was appended to.
    pub fn submit(&self, command: Command, is_in_order: bool) -> Result {
        let Command { op, waits, extra, signal, needs } = command;
        let mut entry = Entry {
            op,
            number: 0,
            gates: Default::default(),
            after: Default::default(),
            mark: None,
            is_timed: false,
            sets: None,
            holds: Vec::new(),
        };
        if crate::config::config().strict {
            entry.holds = needs.iter().map(|uses| uses.hold()).chain([self.uses.hold()]).collect();
        }
        for event in &waits {
            event.hold_back(&mut entry, &self.lane);
        }
        match extra {
            Some(Extra::Reset(event)) => {
                event.is_spent.store(false, Relaxed);
                entry.holds.extend(event.hold());
                entry.sets = Some((event, false));
            }
            Some(Extra::Await(test)) => entry.gates.push(self.value_gate(test)),
            None => {}
        }
        let number = match signal {
            Some(event) => self.submit_signalling(entry, event, is_in_order)?,
            None => self.lane.submit(entry)?,
        };
        self.last.store(number, Release);
        Ok(())
    }

    fn submit_signalling(&self, mut entry: Entry, event: Arc<Event>, is_in_order: bool) -> Result<u64> {
        entry.is_timed = event.is_timed;
        if let State::Counter(point) = &event.state {
            let mut point = lock(point);
            let used = point.take().and_then(|point| point.mark).filter(|mark| Arc::strong_count(mark) == 1);
            let mark = self.lane.stream.create_mark(event.is_timed, used)?;
            entry.mark = mark.clone();
            let number = self.lane.submit(entry)?;
            *point = Some(Point { progress: self.lane.progress.clone(), number, mark });
            return Ok(number);
        }
        let is_shared = matches!(event.state, State::Shared(..));
        rule(
            || !event.is_spent.swap(true, Relaxed) || is_shared,
            ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
            "an event is signalled again with no reset between",
        )?;
        event.was_signalled_in_order.fetch_or(is_in_order && !is_shared, Relaxed);
        entry.mark = self.lane.stream.create_mark(event.is_timed, None)?;
        entry.holds.extend(event.hold());
        entry.sets = Some((event, true));
        self.lane.submit(entry)
    }

    fn value_gate(&self, test: crate::command::ValueTest) -> Gate {
        let (lane, device) = (self.lane.clone(), self.device);
        Gate::Poll(Box::new(move || {
            // The list's earlier commands may still be writing the value.
            let read = || match lane.stream.wait(Deadline::Now)? {
                true => device.driver().backend.peek(device.index, test.address, test.size).map(Some),
                false => Ok(None),
            };
            match read() {
                Ok(value) => value.is_some_and(|value| (test.passes)(value & test.mask, test.data, test.mask)),
                Err(error) => {
                    lane.note(Err(error));
                    true
                }
            }
        }))
    }
}

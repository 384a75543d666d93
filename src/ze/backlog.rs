//! Commands that stay on the host until they can run without holding up an engine.
//!
//! On Intel's GPUs all lists share an engine, which runs commands in the order of their appends. A wait there stops
//! every list, and never ends if its signal is appended later. So such a driver gets a wait only once it has the
//! signal. Until then the wait, and all that follows it in its list, is kept in that list's backlog. A marker that is
//! to be signalled from a backlog is *pending*, and so is one that the host has yet to signal:
//!
//! ```text
//!          in the driver       in the backlog
//! list A   kernel, signal 1    wait for the host, kernel, signal 2
//! list B   copy                wait for 2, copy
//! list C   kernel, kernel
//! ```
//!
//! The thread that signals the host's marker then appends the rest of A, which releases the rest of B. This also has
//! managed memory move to the GPU after a host function, since the driver moves it when a launch is appended.
//!
//! Work that the program appends by itself cannot be kept back. What that follows is [handed over](hand_over) instead,
//! and the engine then does wait for the host.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Duration;

use level_zero_sys::*;
use parking_lot::Condvar;

use super::{Context, FOREVER, Marker, call};
use crate::error::{Error, Result};
use crate::sync::{Mutex, Rank, assert_unlocked};

/// By the list's handle. No backlog is empty, and only a holder of this lock appends to a list that has one.
static BACKLOGS: Mutex<Backlogs> = Mutex::new(Rank::Backlogs, Backlogs(BTreeMap::new()));

struct Backlogs(BTreeMap<usize, Backlog>);

struct Backlog {
    context: Arc<Context>,
    steps: VecDeque<Step>,
}

pub(super) type Append = Box<dyn Fn(&Context, ze_command_list_handle_t) -> Result>;

pub(super) enum Step {
    Command(Append),
    /// A command that signals this pending marker.
    Signal(Marker, Append),
    Wait(Marker),
    /// Appends nothing, once the marker is no longer pending.
    Follow(Marker),
}

// SAFETY: the closures hold only numbers, bytes and Level Zero's handles, which any thread may use.
unsafe impl Send for Step {}

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(super) enum State {
    /// The driver has its signal, or the host has signalled it.
    Submitted,
    InBacklog,
    AwaitsHost,
    /// The host signals it only after work of its own on the device, so the engine must not wait for it.
    AwaitsHostAndDevice,
    /// The host has yet to signal it, but the engine is to wait for it all the same.
    HandedOver,
    /// The driver did not take its signal.
    Failed,
}

/// Whether a marker's signal has reached the driver.
#[derive(Default)]
pub(super) struct Submission {
    state: AtomicU8,
    /// Innermost of all locks, and paired with a condition variable, so it has no rank.
    lock: parking_lot::Mutex<()>,
    changed: Condvar,
}

impl Submission {
    #[inline]
    pub fn is(&self, state: State) -> bool {
        self.state.load(Acquire) == state as u8
    }

    pub fn is_pending(&self) -> bool {
        !(self.is(State::Submitted) || self.is(State::HandedOver) || self.is(State::Failed))
    }

    pub fn set(&self, state: State) {
        let _lock = self.lock.lock();
        self.state.store(state as u8, Release);
        self.changed.notify_all();
    }

    /// Waits for at most `timeout` nanoseconds, and returns whether the driver can be asked about the event.
    #[cold]
    pub fn wait(&self, context: &Context, timeout: u64) -> Result<bool> {
        if timeout != 0 {
            assert_unlocked();
            let (mut lock, is_pending) = (self.lock.lock(), |_: &mut ()| self.is_pending());
            match timeout {
                FOREVER => self.changed.wait_while(&mut lock, is_pending),
                _ => _ = self.changed.wait_while_for(&mut lock, is_pending, Duration::from_nanos(timeout)),
            }
        }
        if self.is_pending() {
            return Ok(false);
        }
        if self.is(State::Failed) { Err(context.fault().unwrap_or(Error::LaunchFailure)) } else { Ok(true) }
    }
}

pub(super) fn exists(list: ze_command_list_handle_t) -> bool {
    BACKLOGS.lock().0.contains_key(&(list as usize))
}

/// Puts a step behind the list's backlog. If there is none, and the step need not wait, it is appended at once.
pub(super) fn push(context: &Arc<Context>, list: ze_command_list_handle_t, step: Step) {
    let mut backlogs = BACKLOGS.lock();
    let new = || Backlog { context: context.clone(), steps: VecDeque::new() };
    let steps = &mut backlogs.0.entry(list as usize).or_insert_with(new).steps;
    steps.push_back(step);
    if steps.len() == 1 {
        backlogs.advance();
    }
}

/// Called once the host has signalled a marker that was pending.
pub(super) fn release(marker: &Marker) {
    let mut backlogs = BACKLOGS.lock();
    marker.submission().set(State::Submitted);
    backlogs.advance();
}

/// Called before a list is destroyed. It has a backlog then only if its device is lost.
pub(super) fn discard(list: ze_command_list_handle_t) {
    let mut backlogs = BACKLOGS.lock();
    let Some(backlog) = backlogs.0.remove(&(list as usize)) else { return };
    for step in &backlog.steps {
        if let Step::Signal(marker, _) = step {
            marker.submission().set(State::Failed);
        }
    }
    backlogs.advance();
}

/// Gives the driver a list's whole backlog, or a marker's signal, and all that those wait for.
pub(super) fn hand_over(list: Option<ze_command_list_handle_t>, marker: Option<&Marker>) -> Result {
    let mut backlogs = BACKLOGS.lock();
    let needed = backlogs.needed_by(list, marker);
    if needed.iter().any(|marker| marker.submission().is(State::AwaitsHostAndDevice)) {
        return Err(Error::NotSupported.because(
            "on a device with one queue, native Level Zero work cannot follow this wait for a value in device memory",
        ));
    }
    for submission in needed.iter().map(Marker::submission).filter(|submission| submission.is(State::AwaitsHost)) {
        submission.set(State::HandedOver);
    }
    backlogs.advance();
    Ok(())
}

impl Backlogs {
    /// The pending markers that stand in the way, directly or through other backlogs.
    fn needed_by(&self, list: Option<ze_command_list_handle_t>, marker: Option<&Marker>) -> Vec<Marker> {
        let mut needed = Vec::from_iter(marker.cloned());
        let mut events: BTreeSet<_> = needed.iter().map(Marker::handle).collect();
        loop {
            let known = needed.len();
            for (&handle, backlog) in &self.0 {
                let mut is_needed = list == Some(handle as _);
                for step in backlog.steps.iter().rev() {
                    match step {
                        Step::Signal(marker, _) => is_needed |= events.contains(&marker.handle()),
                        Step::Wait(marker) | Step::Follow(marker) if is_needed && marker.submission().is_pending() => {
                            needed.extend(events.insert(marker.handle()).then(|| marker.clone()));
                        }
                        _ => {}
                    }
                }
            }
            if needed.len() == known {
                return needed;
            }
        }
    }

    /// Appends every step that need not wait any longer.
    fn advance(&mut self) {
        let mut has_signalled = true;
        while std::mem::take(&mut has_signalled) {
            self.0.retain(|&list, Backlog { context, steps }| {
                while let Some(step) = steps.pop_front_if(|step| step.is_ready()) {
                    has_signalled |= matches!(step, Step::Signal(..));
                    step.append(context, list as _);
                }
                !steps.is_empty()
            });
        }
    }
}

impl Step {
    fn is_ready(&self) -> bool {
        !matches!(self, Self::Wait(marker) | Self::Follow(marker) if marker.submission().is_pending())
    }

    /// The call that this came from has returned, so a failure becomes the context's fault. From then on only signals
    /// and waits are appended, which lets the host learn when the earlier work has ended.
    fn append(self, context: &Context, list: ze_command_list_handle_t) {
        let attempt = |append: &dyn Fn() -> Result| {
            context.retry_if_out_of_memory(append).inspect_err(|&error| context.fail_from_backlog(error))
        };
        match self {
            Self::Command(append) if context.fault().is_none() => _ = attempt(&|| append(context, list)),
            Self::Signal(marker, append) => {
                let appended = attempt(&|| append(context, list));
                marker.submission().set(if appended.is_ok() { State::Submitted } else { State::Failed });
            }
            Self::Wait(marker) if marker.needs_wait() => {
                // SAFETY: the list and the event are valid.
                _ = attempt(&|| unsafe {
                    call!(context, zeCommandListAppendWaitOnEvents(list, 1, &mut marker.handle()))
                });
            }
            Self::Command(_) | Self::Wait(_) | Self::Follow(_) => {}
        }
    }
}

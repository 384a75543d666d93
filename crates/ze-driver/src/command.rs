//! Commands, from their append to their end.

use std::sync::Arc;
use std::sync::atomic::Ordering::Acquire;

use smallvec::SmallVec;

use crate::error::lock;
use crate::event::{Event, State};
use crate::handle::Hold;
use crate::mark::Mark;
use crate::op::Op;
use crate::signal::Signal;

/// A test of a value in memory.
#[derive(Clone, Copy)]
pub struct ValueTest {
    pub address: usize,
    pub size: u32,
    pub mask: u64,
    pub data: u64,
    /// Takes the masked value, the data and the mask.
    pub passes: fn(u64, u64, u64) -> bool,
}

/// A command as it was appended. Its events are read each time that it is submitted.
#[derive(Clone)]
pub struct Command {
    pub op: Op,
    pub waits: SmallVec<[Arc<Event>; 2]>,
    pub extra: Option<Extra>,
    pub signal: Option<Arc<Event>>,
    /// The objects that each submission of it keeps in use.
    pub needs: Vec<Arc<crate::handle::Uses>>,
}

/// What an [`Op::Barrier`] does besides ordering. Backends do not see it.
#[derive(Clone)]
pub enum Extra {
    Reset(Arc<Event>),
    Await(ValueTest),
}

impl From<Op> for Command {
    #[inline]
    fn from(op: Op) -> Self {
        Self { op, waits: SmallVec::new(), extra: None, signal: None, needs: Vec::new() }
    }
}

/// What must happen on the host before a command may go to its stream.
pub enum Condition {
    Signal(Arc<Signal>, u64),
    /// For changes that wake nobody: a value in memory, or an event of another process.
    Poll(Box<dyn Fn() -> bool + Send>),
}

/// What a command must follow on the device, once its conditions hold.
pub enum After {
    Mark(Arc<dyn Mark>),
    /// Whatever signalled this regular event.
    Event(Arc<Event>),
}

/// One submission of a command.
pub struct Entry {
    pub op: Op,
    /// Its position in the host queue, from 1.
    pub number: u64,
    pub conditions: SmallVec<[Condition; 1]>,
    pub after: SmallVec<[After; 1]>,
    pub mark: Option<Arc<dyn Mark>>,
    pub is_timed: bool,
    /// One of its conditions depends on the host, and not on a command that has been submitted.
    pub awaits_host: bool,
    /// A regular event to set at the end, or with `false` to reset.
    pub sets: Option<(Arc<Event>, bool)>,
    /// Dropped before anyone can learn that the command has ended.
    pub holds: Vec<Hold>,
}

impl Entry {
    /// Makes the entry wait for an event. For a counter-based one, that means its latest signal so far.
    pub fn wait_for(&mut self, event: &Arc<Event>) {
        match &event.state {
            State::Regular(signal, _) => {
                // Even if it is set now, an earlier command may be about to reset it.
                self.holds.extend(event.hold());
                self.awaits_host |= !event.is_signal_submitted.load(Acquire);
                self.conditions.push(Condition::Signal(signal.clone(), 1));
                self.after.push(After::Event(event.clone()));
            }
            State::Counter(point) => {
                let point = lock(point);
                let Some(point) = &*point else { return };
                if !point.progress.has_reached(point.number) {
                    self.conditions.push(Condition::Signal(point.progress.clone(), point.number));
                }
                self.after.extend(point.mark.clone().map(After::Mark));
            }
            State::Shared(pages, index) => {
                let (pages, index) = (pages.clone(), *index);
                self.holds.extend(event.hold());
                self.awaits_host = true;
                self.conditions.push(Condition::Poll(Box::new(move || pages.words()[index].load(Acquire) != 0)));
            }
        }
    }
}

//! A queue of commands on the host, in front of a backend's stream.
//!
//! A command stays here until its conditions hold, such as that an event is signalled. So a blocked list occupies no
//! worker and no hardware channel, and a device is never handed work that waits for the host.
//!
//! Say list A has a kernel that signals event E, and list B a copy that waits for E. A worker drains B's queue, finds
//! the copy's condition unmet, registers the queue with E's [`Signal`], and goes on to other work. When the kernel has
//! been through A's stream, the signal wakes B's queue, and some worker hands the copy to B's stream.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use level_zero_sys::*;

use crate::command::{After, Condition, Entry};
use crate::config::config;
use crate::error::{Error, Fault, Health, Result, lock};
use crate::like::engine::Engine;
use crate::mark::{Edge, Mark};
use crate::op::Op;
use crate::signal::{Deadline, Signal, Waiter, poll};
use crate::threads;

/// Runs a host queue's commands, in the order given and never two calls at a time.
///
/// A stream either does the work before it returns, or hands it to a device that keeps that order.
pub trait Stream: Send + Sync {
    /// Runs `op` on the appending thread. Called only if [`Self::can_run_now`]: it is quick, and needs no other thread.
    fn run_now(&self, op: &Op) -> Result;
    fn can_run_now(&self, op: &Op) -> bool;

    /// Has another thread call [`HostQueue::drain`].
    fn schedule(&self, queue: Arc<HostQueue>);
    /// Runs any command from within [`HostQueue::drain`]. It gives the entry back once that is done; or it keeps the
    /// entry, and later passes it to `drain` or [`HostQueue::finish`]. Failures go to the context's health.
    fn run(&self, queue: &Arc<HostQueue>, entry: Entry) -> Option<Entry>;
    /// Other host queues are waiting for this thread.
    fn should_yield(&self) -> bool {
        false
    }

    /// Returns a mark for this stream to record, unless it needs none. `used` is one that nothing else refers to.
    fn create_mark(&self, is_timed: bool, used: Option<Arc<dyn Mark>>) -> Result<Option<Arc<dyn Mark>>>;
    fn record(&self, mark: &dyn Mark, edge: Edge) -> Result;
    /// Puts later work behind a recorded mark of any stream of this backend.
    fn follow(&self, mark: &dyn Mark) -> Result;
    /// Waits until the device has done what it was handed. Any thread may call this at any time.
    fn wait(&self, deadline: Deadline) -> Result<bool>;
}

pub struct HostQueue {
    pub stream: Box<dyn Stream>,
    /// The number up to which all commands have been through the stream.
    pub progress: Arc<Signal>,
    pub health: Arc<Health>,
    /// In strict mode, a list without the in-order flag runs its commands out of order.
    shuffles: bool,
    /// `Some` if it acts as the engine of a GPU that the CPU stands in for.
    pub engine: Option<Arc<Engine>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    entries: VecDeque<Entry>,
    submitted: u64,
    /// A thread drains the host queue, or will: it is scheduled, or waits for a condition or a running command.
    is_active: bool,
}

impl HostQueue {
    pub fn new(stream: Box<dyn Stream>, health: Arc<Health>, is_in_order: bool, is_engine: bool) -> Arc<Self> {
        let shuffles = config().strict && !is_in_order;
        let progress = Arc::<Signal>::default();
        let engine = is_engine.then(|| Engine::new(progress.clone()));
        Arc::new(Self { stream, progress, health, shuffles, engine, state: Mutex::default() })
    }

    /// Returns the entry's number.
    pub fn submit(self: &Arc<Self>, mut entry: Entry) -> u64 {
        let mut state = lock(&self.state);
        let number = state.submitted + 1;
        entry.number = number;
        state.submitted = number;
        self.engine.iter().for_each(|engine| engine.note_submitted(number));
        state.entries.push_back(entry);
        let was_active = std::mem::replace(&mut state.is_active, true);
        drop(state);
        if !was_active {
            self.clone().schedule();
        }
        number
    }

    /// Waits until the commands up to `number` have ended.
    pub fn wait(&self, number: u64, deadline: Deadline) -> Result {
        if !(self.progress.wait(number, deadline) && self.stream.wait(deadline)?) {
            return Err(Error::NOT_READY);
        }
        self.health.check()
    }

    /// Runs commands until none is ready. `finished` is one that the stream had kept.
    pub fn drain(self: &Arc<Self>, mut finished: Option<Entry>) {
        if config().strict && finished.is_none() {
            self.delay_at_random();
        }
        while let Some(entry) = self.advance(finished.take()) {
            self.note(self.begin(&entry));
            finished = self.stream.run(self, entry);
            if finished.is_none() {
                return;
            }
        }
    }

    /// Ends an entry that the stream had kept, from a thread that must not run the next one.
    pub fn finish(self: Arc<Self>, entry: Entry) {
        self.end(entry);
        let mut state = lock(&self.state);
        self.publish(&state);
        state.is_active = !state.entries.is_empty();
        if state.is_active {
            drop(state);
            self.schedule();
        }
    }

    fn publish(&self, state: &State) {
        self.progress.set(state.entries.front().map_or(state.submitted, |next| next.number - 1));
    }

    /// Sleeps now and then, so that later commands and other lists can overtake.
    fn delay_at_random(&self) {
        let state = lock(&self.state);
        let may_be_overtaken = self.shuffles && state.entries.iter().all(|entry| entry.op.is_work());
        let is_chosen = state.submitted.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58 == 0;
        drop(state);
        if may_be_overtaken || is_chosen {
            std::thread::sleep(Duration::from_micros(100));
        }
    }

    /// Ends `finished`, and takes the next entry if it is ready.
    fn advance(self: &Arc<Self>, finished: Option<Entry>) -> Option<Entry> {
        let has_finished = finished.map(|entry| self.end(entry)).is_some();
        let mut state = lock(&self.state);
        if has_finished {
            self.publish(&state);
        }
        let Some(head) = state.entries.front_mut() else {
            state.is_active = false;
            state.entries.shrink_to(64);
            return None;
        };
        if let Some(engine) = &self.engine
            && std::mem::take(&mut head.awaits_host)
        {
            engine.watch(head.number);
        }
        while let Some(condition) = head.conditions.pop() {
            match condition {
                Condition::Signal(signal, target) if signal.watch(target, self) => return None,
                Condition::Signal(..) => {}
                Condition::Poll(is_open) => {
                    let queue = self.clone();
                    threads::run_blocking(move || {
                        poll(Deadline::Never, || queue.health.fault().is_some() || is_open());
                        drop(is_open);
                        queue.schedule();
                    });
                    return None;
                }
            }
        }
        if has_finished && self.stream.should_yield() {
            drop(state);
            self.clone().schedule();
            return None;
        }
        let mut index = 0;
        if self.shuffles {
            let is_free = |entry: &&Entry| entry.op.is_work() && entry.conditions.is_empty() && entry.after.is_empty();
            index = state.entries.iter().take(16).take_while(is_free).count().saturating_sub(1);
        }
        state.entries.remove(index)
    }

    fn begin(&self, entry: &Entry) -> Result {
        if let Some(engine) = &self.engine {
            self.note(engine.begin(&entry.op));
        }
        for after in &entry.after {
            match after {
                After::Mark(mark) => self.stream.follow(&**mark)?,
                After::Event(event) => event.mark().map_or(Ok(()), |mark| self.stream.follow(&*mark))?,
            }
        }
        match &entry.mark {
            Some(mark) if entry.is_timed && entry.op.takes_time() => self.stream.record(&**mark, Edge::Start),
            _ => Ok(()),
        }
    }

    fn end(&self, entry: Entry) {
        let Entry { op, mark, sets, holds, .. } = entry;
        drop((op, holds));
        self.engine.iter().for_each(|engine| engine.end());
        if let Some(mark) = &mark {
            self.note(self.stream.record(&**mark, Edge::End));
        }
        match sets {
            Some((event, true)) => event.set(mark),
            Some((event, false)) => event.clear(),
            None => {}
        }
    }

    /// Turns a failure that no call can return into the context's fault.
    pub fn note(&self, result: Result) {
        if let Err(error) = result {
            self.health.report(Fault { cause: ZEX_HIPZE_FAULT_OTHER, address: 0, description: error.message.into() });
        }
    }
}

impl Waiter for HostQueue {
    fn schedule(self: Arc<Self>) {
        self.stream.schedule(self.clone());
    }

    /// If the next command is only a wait, this thread ends it, which saves waking another.
    fn resume(self: Arc<Self>) {
        let is_bare =
            |head: &mut Entry| matches!(head.op, Op::Barrier) && head.conditions.is_empty() && head.sets.is_none();
        let Some(wait) = lock(&self.state).entries.pop_front_if(is_bare) else { return self.schedule() };
        self.note(self.begin(&wait));
        self.finish(wait);
    }
}

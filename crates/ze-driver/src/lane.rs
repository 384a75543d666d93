//! A queue of commands in front of a stream.
//!
//! A command waits here, on the host, until its gates have opened. So a blocked list occupies no worker and no
//! hardware channel, and a device is never handed work that waits for the host.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use level_zero_sys::*;

use crate::backend::{Edge, Stream};
use crate::command::{After, Entry, Gate, Op};
use crate::config::config;
use crate::error::{Error, Fault, Health, Result, lock};
use crate::like::{engine, migration};
use crate::signal::{Deadline, Signal, poll};
use crate::threads;

pub struct Lane {
    pub stream: Box<dyn Stream>,
    /// The number up to which all commands have been through the stream.
    pub progress: Arc<Signal>,
    health: Arc<Health>,
    /// Strict mode makes use of the freedom that a list without the in-order flag gives.
    shuffles: bool,
    /// It is an engine of a GPU that the CPU stands in for.
    is_engine: bool,
    /// The engine is running a kernel, a copy or a fill.
    is_working: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    entries: VecDeque<Entry>,
    submitted: u64,
    /// A thread drains the lane, or will: it is scheduled, or waits for a gate or a running command.
    is_active: bool,
}

impl Lane {
    pub fn new(stream: Box<dyn Stream>, health: Arc<Health>, is_in_order: bool, is_engine: bool) -> Arc<Self> {
        let shuffles = config().strict && !is_in_order;
        let (progress, is_working, state) = Default::default();
        Arc::new(Self { stream, progress, health, shuffles, is_engine, is_working, state })
    }

    /// The number of its last entry.
    pub fn submitted(&self) -> u64 {
        lock(&self.state).submitted
    }

    /// Returns the entry's number.
    pub fn submit(self: &Arc<Self>, mut entry: Entry) -> u64 {
        let mut state = lock(&self.state);
        let number = state.submitted + 1;
        entry.number = number;
        state.submitted = number;
        state.entries.push_back(entry);
        let was_active = std::mem::replace(&mut state.is_active, true);
        drop(state);
        if !was_active {
            self.clone().schedule();
        }
        number
    }

    pub fn schedule(self: Arc<Self>) {
        self.stream.schedule(self.clone());
    }

    /// As [`Self::schedule`], for a thread that holds no lock. It ends a bare wait itself, which saves waking another.
    pub fn resume(self: Arc<Self>) {
        let is_bare = |head: &mut Entry| matches!(head.op, Op::Barrier) && head.gates.is_empty() && head.sets.is_none();
        let Some(wait) = lock(&self.state).entries.pop_front_if(is_bare) else { return self.schedule() };
        self.note(self.begin(&wait));
        self.finish(wait);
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
            self.dawdle();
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

    /// Lets later commands and other lists overtake, now and then.
    fn dawdle(&self) {
        let state = lock(&self.state);
        let may_be_overtaken = self.shuffles && state.entries.iter().all(|entry| entry.op.is_work());
        let is_unlucky = state.submitted.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58 == 0;
        drop(state);
        if may_be_overtaken || is_unlucky {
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
        if self.is_engine && std::mem::take(&mut head.awaits_host) {
            engine::watch(self.clone(), head.number);
        }
        while let Some(gate) = head.gates.pop() {
            match gate {
                Gate::Signal(signal, target) if signal.watch(target, self) => return None,
                Gate::Signal(..) => {}
                Gate::Poll(is_open) => {
                    let lane = self.clone();
                    threads::run_blocking(move || {
                        poll(Deadline::Never, || lane.health.fault().is_some() || is_open());
                        drop(is_open);
                        lane.schedule();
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
            let is_free = |entry: &&Entry| entry.op.is_work() && entry.gates.is_empty() && entry.after.is_empty();
            index = state.entries.iter().take(16).take_while(is_free).count().saturating_sub(1);
        }
        state.entries.remove(index)
    }

    fn begin(&self, entry: &Entry) -> Result {
        if self.is_engine && entry.op.is_work() {
            self.is_working.store(true, Relaxed);
            self.note(migration::begin(&entry.op));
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
        if self.is_engine && self.is_working.swap(false, Relaxed) {
            migration::end();
        }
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

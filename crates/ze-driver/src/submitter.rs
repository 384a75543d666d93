//! Sends commands to a stream: at once if they can run, or else through the host queue, with their events as
//! conditions.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use level_zero_sys::*;

use crate::backend::Backend;
use crate::command::{Command, Condition, Entry, Extra, ValueTest};
use crate::config::config;
use crate::error::{Result, lock};
use crate::event::{Event, Point, State};
use crate::handle::Uses;
use crate::host_queue::HostQueue;
use crate::like::migration;
use crate::mark::{Edge, Mark};
use crate::op::Op;
use crate::signal::Deadline;
use crate::strict::rule;

/// Where an immediate list or a command queue sends its commands.
pub struct Submitter {
    pub queue: Arc<HostQueue>,
    /// The copy engine's host queue, if the list offloads its copies, and whether its last command went there.
    offload: Option<(Arc<HostQueue>, AtomicBool)>,
    backend: &'static dyn Backend,
    /// The backend's index.
    pub device: usize,
    /// The number of its last command: with the single-FIFO option, the host queue holds others' too.
    last: AtomicU64,
    pub uses: Uses,
    /// It has the host queue to itself, and strict mode is off: a program must not come to rely on an early finish.
    may_run_now: bool,
}

impl Submitter {
    pub fn new(
        queue: Arc<HostQueue>,
        copy_queue: Option<Arc<HostQueue>>,
        backend: &'static dyn Backend,
        device: usize,
    ) -> Self {
        let may_run_now = !config().strict && !config().single_fifo;
        let offload = copy_queue.map(|queue| (queue, AtomicBool::new(false)));
        Self { queue, offload, backend, device, last: AtomicU64::new(0), uses: Uses::default(), may_run_now }
    }

    pub fn wait(&self, deadline: Deadline) -> Result {
        self.last_queue().wait(self.last.load(Acquire), deadline)
    }

    #[inline]
    fn last_queue(&self) -> &Arc<HostQueue> {
        self.offload.as_ref().filter(|(_, has_last)| has_last.load(Relaxed)).map_or(&self.queue, |(queue, _)| queue)
    }

    /// Holds an append until the earlier commands have ended.
    pub fn drain_in_append(&self, cause: &str) {
        self.last_queue().engine.iter().for_each(|engine| engine.block(self.last.load(Acquire), cause));
    }

    /// If the entry goes to another host queue than the last command did, it waits for that command.
    #[inline(always)]
    fn choose_queue(&self, entry: &mut Entry) -> &Arc<HostQueue> {
        if let Some((_, has_last)) = &self.offload {
            let is_copy = matches!(entry.op, Op::Copy { .. } | Op::CopyRegion(_));
            if has_last.load(Relaxed) != is_copy {
                entry.conditions.push(Condition::Signal(self.last_queue().progress.clone(), self.last.load(Relaxed)));
                has_last.store(is_copy, Relaxed);
            }
        }
        self.last_queue()
    }

    /// The fast path, for a command that finds the host queue empty and its events set: it goes straight to the stream.
    /// Returns `false` if the command must be submitted instead. Calls of either kind must not overlap.
    #[inline(always)]
    pub fn run_now<E: Deref<Target = Arc<Event>>>(
        &self,
        op: &Op,
        waits: impl Iterator<Item = E>,
        signal: Option<&Event>,
    ) -> Result<bool> {
        let (queue, last) = (&*self.queue, self.last.load(Relaxed));
        if !(self.may_run_now && queue.progress.has_reached(last) && queue.stream.can_run_now(op)) {
            return Ok(false);
        }
        for event in waits {
            if !event.follow_now(|mark| queue.stream.follow(mark))? {
                return Ok(false);
            }
        }
        match signal {
            Some(event) => self.run_signalling(op, event)?,
            None if op.takes_time() => queue.stream.run_now(op)?,
            None => {}
        }
        Ok(true)
    }

    fn run_signalling(&self, op: &Op, event: &Event) -> Result {
        let HostQueue { stream, progress, .. } = &*self.queue;
        let run = |used| {
            let mark = self.new_mark(event, used)?;
            let record = |edge| mark.as_ref().map_or(Ok(()), |mark| stream.record(&**mark, edge));
            if op.takes_time() {
                event.is_timed.then(|| record(Edge::Start)).transpose()?;
                stream.run_now(op)?;
            }
            record(Edge::End).map(|()| mark)
        };
        let State::Counter(point) = &event.state else { return run(None).map(|mark| event.set(mark)) };
        match &mut *lock(point) {
            // Any host queue has reached 0.
            Some(point) => (point.mark, point.number) = (run(point.mark.take())?, 0),
            none => *none = Some(Point { progress: progress.clone(), number: 0, mark: run(None)?, engine: None }),
        }
        Ok(())
    }

    fn new_mark(&self, event: &Event, last: Option<Arc<dyn Mark>>) -> Result<Option<Arc<dyn Mark>>> {
        self.queue.stream.create_mark(event.is_timed, last.filter(|mark| Arc::strong_count(mark) == 1))
    }

    #[inline]
    pub fn run_or_submit(&self, command: &Command, is_in_order: bool) -> Result {
        let Command { op, waits, extra, signal, needs } = command;
        if extra.is_none() && self.run_now(op, waits.iter(), signal.as_deref())? {
            return Ok(());
        }
        self.submit(op, waits.iter(), signal.as_ref(), extra.as_ref(), needs, is_in_order)
    }

    /// Queues a command in the host queue. It takes the parts of a [`Command`], since to make one would copy the op once
    /// more. `is_in_order` is the flag of the list that the command was appended to.
    pub fn submit<E: Deref<Target = Arc<Event>>>(
        &self,
        op: &Op,
        waits: impl Iterator<Item = E>,
        signal: Option<&Arc<Event>>,
        extra: Option<&Extra>,
        needs: &[Arc<Uses>],
        is_in_order: bool,
    ) -> Result {
        let mut entry = Entry {
            op: op.clone(),
            number: 0,
            conditions: Default::default(),
            after: Default::default(),
            mark: None,
            is_timed: false,
            awaits_host: matches!(extra, Some(Extra::Await(_))),
            sets: None,
            holds: Vec::new(),
        };
        if config().strict {
            entry.holds = needs.iter().map(|uses| uses.hold()).chain([self.uses.hold()]).collect();
            if self.queue.engine.is_some() {
                migration::move_to_device(&entry.op);
            }
        }
        for event in waits {
            entry.wait_for(&event);
        }
        match extra {
            Some(Extra::Reset(event)) => {
                event.is_signal_submitted.store(false, Relaxed);
                entry.holds.extend(event.hold());
                entry.sets = Some((event.clone(), false));
            }
            Some(Extra::Await(test)) => entry.conditions.push(self.value_condition(*test)),
            None => {}
        }
        let number = match signal {
            Some(event) => self.submit_signalling(entry, event, is_in_order)?,
            None => self.choose_queue(&mut entry).submit(entry),
        };
        self.last.store(number, Release);
        Ok(())
    }

    fn submit_signalling(&self, mut entry: Entry, event: &Arc<Event>, is_in_order: bool) -> Result<u64> {
        entry.is_timed = event.is_timed;
        if let State::Counter(point) = &event.state {
            let mut point = lock(point);
            let mark = self.new_mark(event, point.as_mut().and_then(|point| point.mark.take()))?;
            entry.mark = mark.clone();
            let number = self.choose_queue(&mut entry).submit(entry);
            let HostQueue { progress, engine, .. } = &**self.last_queue();
            *point = Some(Point { progress: progress.clone(), number, mark, engine: engine.clone() });
            return Ok(number);
        }
        let is_shared = matches!(event.state, State::Shared(..));
        rule(
            || !event.is_signal_submitted.swap(true, Relaxed) || is_shared,
            ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
            "an event is signalled again with no reset between",
        )?;
        event.was_signalled_in_order.fetch_or(is_in_order && !is_shared, Relaxed);
        entry.mark = self.new_mark(event, None)?;
        entry.holds.extend(event.hold());
        entry.sets = Some((event.clone(), true));
        Ok(self.choose_queue(&mut entry).submit(entry))
    }

    fn value_condition(&self, test: ValueTest) -> Condition {
        let (queue, backend, device) = (self.queue.clone(), self.backend, self.device);
        let earlier_ends = queue.health.value_wait_ends(device);
        Condition::Poll(Box::new(move || {
            if queue.health.value_wait_ends(device) != earlier_ends {
                return true;
            }
            // The list's earlier commands may still be writing the value.
            let read = || match queue.stream.wait(Deadline::Now)? {
                true => backend.peek(device, test.address, test.size).map(Some),
                false => Ok(None),
            };
            match read() {
                Ok(value) => value.is_some_and(|value| (test.passes)(value & test.mask, test.data, test.mask)),
                Err(error) => {
                    queue.note(Err(error));
                    true
                }
            }
        }))
    }
}

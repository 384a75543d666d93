//! An executable graph, prepared for launches on one device: its kernels built, its steps assigned to queues.
//!
//! Steps are assigned in order. Each takes a queue whose last step is one of its dependencies, so that a chain needs no
//! markers. Otherwise it takes a new queue, or at the limit the least recently used. A dependency on another queue
//! becomes a marker and a wait. The diamond A -> B, A -> C, B -> D, C -> D gives:
//!
//! ```text
//! the stream's queue   A, marker 1, B,             wait for 2, D
//! a branch                wait for 1, C, marker 2
//! ```
//!
//! At each launch the branches first wait for the stream, and at its end the stream waits for them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use super::Work;
use super::executable::Schedule;
use super::recording::{Recording, Recordings};
use crate::device::{Device, Session};
use crate::error::{Error, Result, ensure};
use crate::memory::Location;
use crate::module::Program;
use crate::operation::{Buffers, Relay};
use crate::queue::{LockedQueue, Point};
use crate::stream::{Branch, Stream};
use crate::ze::List;

/// For each device. Queue 0 is the launching stream's own, and the others are its branches.
const MAX_QUEUES: usize = 4;
/// A shorter chain is appended as fast one by one.
const MIN_RECORDED_KERNELS: usize = 4;

pub(super) struct Plan {
    actions: Vec<Action>,
    /// The indices of the actions that each launch checks: all but the kernels, and one kernel of each module.
    checked_actions: Vec<usize>,
    /// The session of each queue.
    queues: Vec<Weak<Session>>,
    /// The extra stack that each queue's kernels were built with.
    extra_stack_bytes: Vec<u32>,
    /// What a launch keeps alive until it has ended.
    resources: Option<Arc<dyn Send + Sync>>,
    /// `Some` if the graph is one chain of kernels.
    recordings: Option<Recordings>,
    /// A plan that is launched only once is not worth recording. Later launches also follow the first, which has
    /// waited for its kernels' variables.
    has_run: AtomicBool,
}

struct Action {
    work: Work,
    program: Option<Arc<Program>>,
    queue_index: usize,
    /// The actions on other queues that it must wait for.
    waits: Vec<usize>,
    is_awaited: bool,
}

/// One launch, checked as far as it can be before anything is appended.
pub(super) struct PreparedLaunch<'a> {
    plan: &'a Plan,
    session: &'a Arc<Session>,
    branches: Vec<Branch>,
    /// The locations of each copy and fill without a relay, in order.
    locations: Vec<[Location; 2]>,
    /// By the index of the action.
    relays: BTreeMap<usize, Relay>,
    /// The actions that copy pageable memory, in order.
    pageable_copies: Vec<usize>,
    /// The end of each of those, once it is appended.
    pageable_ends: Vec<Point>,
    recording: Option<Arc<Recording>>,
}

struct PlannedQueue {
    session: Arc<Session>,
    extra_stack_bytes: u32,
    last_action: Option<usize>,
}

impl PlannedQueue {
    fn new(session: &Arc<Session>) -> Self {
        Self { session: session.clone(), extra_stack_bytes: session.extra_stack_bytes(), last_action: None }
    }
}

/// Picks one of the session's queues for a step, as the top of this file describes. `dependencies` is sorted.
fn choose_queue(queues: &mut Vec<PlannedQueue>, session: &Arc<Session>, dependencies: &[usize]) -> usize {
    let own = || (0..queues.len()).filter(|&index| Arc::ptr_eq(&queues[index].session, session));
    let fits = |&index: &usize| queues[index].last_action.is_none_or(|last| dependencies.binary_search(&last).is_ok());
    let oldest = || own().min_by_key(|&index| queues[index].last_action).filter(|_| own().count() == MAX_QUEUES);
    let found = own().find(fits).or_else(oldest);
    found.unwrap_or_else(|| {
        queues.push(PlannedQueue::new(session));
        queues.len() - 1
    })
}

impl Plan {
    pub fn new(session: &Arc<Session>, schedule: &Schedule) -> Result<Self> {
        let mut actions: Vec<Action> = Vec::with_capacity(schedule.steps.len());
        let mut queues = vec![PlannedQueue::new(session)];
        for (index, step) in schedule.steps.iter().enumerate() {
            let session = &step.device.map_or_else(|| Ok(session.clone()), Device::session)?;
            let queue_index = choose_queue(&mut queues, session, &step.dependencies);
            queues[queue_index].last_action = Some(index);
            // Each queue runs in order, so the last dependency on each is enough.
            let last_on =
                |other| step.dependencies.iter().rfind(|&&earlier| actions[earlier].queue_index == other).copied();
            let waits: Vec<_> = (0..queues.len()).filter(|&other| other != queue_index).filter_map(last_on).collect();
            waits.iter().for_each(|&earlier| actions[earlier].is_awaited = true);
            let work = match &step.work {
                Work::Child(_) => Work::Empty,
                Work::Copy(work) if work.copy.is_empty() => Work::Empty,
                work if step.is_enabled => work.clone(),
                _ => Work::Empty,
            };
            let program = match &work {
                Work::Kernel(kernel) => Some(kernel.launch().prepare(session, &kernel.function)?),
                _ => None,
            };
            actions.push(Action { work, program, queue_index, waits, is_awaited: false });
        }
        let is_memory = |work: &&Work| matches!(work, Work::Allocate(_) | Work::Free(_));
        let memory: Vec<_> = actions.iter().map(|action| &action.work).filter(is_memory).cloned().collect();
        let has_resources = !memory.is_empty() || !schedule.user_objects.is_empty();
        let resources = has_resources.then(|| Arc::new((memory, schedule.user_objects.clone())) as _);
        let kernels = actions.iter().filter(|action| action.program.is_some()).count();
        let others = actions.iter().filter(|action| !matches!(action.work, Work::Kernel(_) | Work::Empty)).count();
        let recordings = (queues.len() == 1 && kernels >= MIN_RECORDED_KERNELS && others == 0).then(Recordings::new);
        let extra_stack_bytes = queues.iter().map(|queue| queue.extra_stack_bytes).collect();
        let queues = queues.iter().map(|queue| Arc::downgrade(&queue.session)).collect();
        let mut modules = BTreeSet::new();
        let is_checked = |&index: &usize| match &actions[index].work {
            Work::Kernel(kernel) => modules.insert(Arc::as_ptr(&kernel.function.module)),
            _ => true,
        };
        let checked_actions = (0..actions.len()).filter(is_checked).collect();
        Ok(Self {
            actions,
            checked_actions,
            queues,
            extra_stack_bytes,
            resources,
            recordings,
            has_run: AtomicBool::new(false),
        })
    }

    fn record(&self, session: &Session) -> Result<Option<Recording>> {
        let Some(list) = List::recorder(&session.events)? else { return Ok(None) };
        let mut recording =
            Recording { can_replay_in_flight: list.can_replay_in_flight(), list, kernels: Default::default() };
        for action in &self.actions {
            if let (Work::Kernel(kernel), Some(program)) = (&action.work, &action.program)
                && !kernel.launch().record(session, &mut recording.list, &mut recording.kernels, program)?
            {
                return Ok(None);
            }
        }
        recording.list.close().map(|()| Some(recording))
    }

    pub fn sessions(&self) -> impl Iterator<Item = Arc<Session>> {
        self.queues.iter().filter_map(Weak::upgrade)
    }

    /// Whether it fits this session. A reset of any of its devices makes it stale, as does a new stack limit.
    pub fn is_for(&self, session: &Arc<Session>) -> bool {
        let has_stack = |session: &Session, index: usize| session.extra_stack_bytes() == self.extra_stack_bytes[index];
        let is_current = |index: usize| {
            self.queues[index].upgrade().is_some_and(|other| !other.queues.is_closed() && has_stack(&other, index))
        };
        self.queues[0].as_ptr() == Arc::as_ptr(session)
            && has_stack(session, 0)
            && (1..self.queues.len()).all(is_current)
    }

    /// With `frees_first`, what the last launch allocated need not have been freed.
    pub fn prepare<'a>(&'a self, stream: &'a Stream, frees_first: bool) -> Result<PreparedLaunch<'a>> {
        let (session, branches) = (&stream.session, stream.branches(&self.queues[1..])?);
        branches.iter().try_for_each(|branch| branch.session.status())?;
        let (mut locations, mut relays, mut buffers) = (Vec::new(), BTreeMap::new(), BTreeMap::<_, Buffers>::new());
        let mut pageable_copies = Vec::new();
        for &index in &self.checked_actions {
            let action = &self.actions[index];
            let session = if action.queue_index == 0 { session } else { &branches[action.queue_index - 1].session };
            match &action.work {
                Work::Kernel(kernel) => ensure(!kernel.function.module.is_unloaded(), Error::InvalidDeviceFunction)?,
                Work::Copy(work) => {
                    let sides = work.copy.locate(session, false)?;
                    pageable_copies.extend(sides.iter().any(Location::is_pageable).then_some(index));
                    if Relay::is_needed(&sides) {
                        let buffers = buffers.entry(action.queue_index).or_default();
                        relays.insert(index, Relay::copy(work.copy, stream, session, &sides, buffers)?);
                    } else {
                        locations.push(sides);
                    }
                }
                Work::Fill(fill) => match fill.locate_anywhere(session)? {
                    (location, Some(owner)) => _ = relays.insert(index, Relay::fill(*fill, stream, &owner, location)?),
                    (location, None) => locations.push([location, Location::Pageable]),
                },
                Work::Values(batch) => batch.check(session)?,
                Work::Allocate(memory) | Work::Free(memory) if memory.allocation().is_none() => {
                    return Err(
                        Error::InvalidValue.because("a reset has freed the memory of the graph's allocation node")
                    );
                }
                Work::Allocate(memory) if !frees_first && memory.is_allocated() => {
                    return Err(Error::InvalidValue.because("the graph's last launch left memory allocated"));
                }
                _ => {}
            }
        }
        let recordings = self.recordings.as_ref().filter(|_| self.has_run.load(Ordering::Acquire));
        let recording = recordings.and_then(|recordings| recordings.take(|| self.record(session).ok()?));
        Ok(PreparedLaunch {
            plan: self,
            session,
            branches,
            locations,
            relays,
            pageable_copies,
            pageable_ends: Vec::new(),
            recording,
        })
    }
}

impl PreparedLaunch<'_> {
    /// Later commands of `queue` follow the whole graph. Each wait is appended after its signal.
    pub fn append(&mut self, queue: &mut LockedQueue) -> Result {
        // A driver may copy pageable memory during the append, and so block on a kernel that needs room to print.
        let sessions = self.branches.iter().map(|branch| &branch.session).chain([self.session]);
        let readers = sessions.filter_map(|session| Some(session.output.get()?.keep_reading()));
        let _readers = (!self.pageable_copies.is_empty()).then(|| Vec::from_iter(readers));
        if !self.branches.is_empty() {
            let start = queue.mark(false)?;
            self.branches.iter().try_for_each(|branch| branch.queue.submit(|branch| branch.wait(&start)))?;
        }
        let appended = match &self.recording {
            Some(recording) => queue.list().replay(&recording.list).and_then(|()| queue.keep(recording.clone())),
            None => self.append_actions(queue),
        };
        // The branches rejoin after a failure too.
        for branch in &self.branches {
            branch.queue.marker()?.iter().try_for_each(|end| queue.wait(end))?;
            // A wait for this stream collects only its own device's messages and faults.
            if branch.session.has_output() && !Arc::ptr_eq(&branch.session, self.session) {
                let (own, other) = (self.session.clone(), branch.session.clone());
                queue.call_on_host(move |_| other.collect_output().unwrap_or_else(|fault| own.fail(fault)))?;
            }
        }
        let deferred = self.plan.resources.as_ref().map_or(Ok(()), |resources| queue.defer(resources.clone()));
        appended.and(deferred)?;
        self.plan.has_run.store(true, Ordering::Release);
        match (&self.plan.recordings, self.recording.take()) {
            (Some(recordings), Some(recording)) => recordings.put_back(recording, queue),
            _ => Ok(()),
        }
    }

    /// Ends a launch, under no lock. As on AMD, the program may use its pageable memory again when this returns.
    pub fn finish(self) -> Result {
        self.branches.iter().map(|branch| &branch.session).chain([self.session]).for_each(|it| it.note_launch());
        if self.pageable_ends.is_empty() {
            return Ok(());
        }
        self.session.after_wait(self.pageable_ends.iter().try_for_each(|end| self.session.wait_for_point(end)))
    }

    fn append_actions(&mut self, queue: &mut LockedQueue) -> Result {
        let mut points: Vec<Option<Point>> =
            vec![None; if self.branches.is_empty() { 0 } else { self.plan.actions.len() }];
        let mut locations = self.locations.iter();
        for (index, action) in self.plan.actions.iter().enumerate() {
            let follow = |queue: &mut LockedQueue| {
                action.waits.iter().flat_map(|&earlier| &points[earlier]).try_for_each(|point| queue.wait(point))
            };
            let mut start =
                || self.on_queue(action.queue_index, queue, |_, queue| follow(queue).and_then(|()| queue.mark(false)));
            let relayed = self.relays.get(&index).map(|relay| relay.append(start()?)).transpose()?;
            let is_pageable = self.pageable_copies.binary_search(&index).is_ok();
            let end = self.on_queue(action.queue_index, queue, |session, queue| {
                match &relayed {
                    Some(end) => queue.wait(end),
                    None => follow(queue).and_then(|()| action.append(session, &mut locations, queue)),
                }?;
                (action.is_awaited || is_pageable).then(|| queue.mark(false)).transpose()
            })?;
            self.pageable_ends.extend(end.clone().filter(|_| is_pageable));
            if action.is_awaited {
                points[index] = end;
            }
        }
        Ok(())
    }

    /// Runs `append` on the plan's queue of this index. `queue` is queue 0, which is locked already.
    fn on_queue<T>(
        &self,
        queue_index: usize,
        queue: &mut LockedQueue,
        append: impl FnOnce(&Arc<Session>, &mut LockedQueue) -> Result<T>,
    ) -> Result<T> {
        match queue_index.checked_sub(1).map(|branch| &self.branches[branch]) {
            Some(branch) => branch.queue.submit(|queue| append(&branch.session, queue)),
            None => append(self.session, queue),
        }
    }
}

impl Action {
    fn append(
        &self,
        session: &Arc<Session>,
        locations: &mut std::slice::Iter<[Location; 2]>,
        queue: &mut LockedQueue,
    ) -> Result {
        let mut next_locations = || locations.next().expect("each copy and fill was located");
        match &self.work {
            Work::Kernel(kernel) => {
                kernel.launch().append_first(session, queue, self.program.as_ref().expect("each kernel was built"))
            }
            Work::Copy(work) => work.copy.append_without_waiting(queue, next_locations()),
            Work::Fill(fill) => fill.append(session, queue, &next_locations()[0]),
            Work::Host(function) => function.append(session, queue),
            Work::Wait(event) => event.last_record().append_wait(session, queue),
            Work::Record(event) => event.append_record(session, queue),
            Work::Values(batch) => batch.append(session, queue),
            Work::Allocate(memory) => {
                memory.mark_allocated();
                Ok(())
            }
            Work::Free(memory) => {
                memory.mark_freed();
                Ok(())
            }
            Work::Empty | Work::Child(_) => Ok(()),
        }
    }
}

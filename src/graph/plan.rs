//! An executable graph, made ready for one device: its kernels built, and its steps dealt out to a few queues.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use super::Work;
use super::executable::Script;
use super::recording::{Recording, Recordings};
use crate::device::Session;
use crate::error::{Error, Result, ensure};
use crate::memory::Place;
use crate::module::Program;
use crate::queue::{Lane, Point, Queue};
use crate::stream::Stream;
use crate::ze::List;

/// The launching stream's own queue, and its branches.
const MAX_TRACKS: usize = 4;
/// Fewer are appended as fast one by one.
const MIN_RECORDED_KERNELS: usize = 4;

pub(super) struct Plan {
    session: Weak<Session>,
    actions: Vec<Action>,
    tracks: usize,
    /// What a launch keeps alive until it has ended.
    resources: Option<Arc<dyn Send + Sync>>,
    /// For a chain of kernels.
    recordings: Option<Recordings>,
    /// A plan that is launched only once is not worth recording. Later launches also follow the first, which has
    /// waited for its kernels' variables.
    has_run: AtomicBool,
}

struct Action {
    work: Work,
    program: Option<Arc<Program>>,
    track: usize,
    /// The actions of other tracks that it must wait for.
    waits: Vec<usize>,
    is_awaited: bool,
}

/// One launch, checked as far as it can be before anything is appended.
pub(super) struct Run<'a> {
    plan: &'a Plan,
    session: &'a Arc<Session>,
    branches: Vec<Arc<Queue>>,
    /// Of each copy and fill, in order.
    places: Vec<[Place; 2]>,
    recording: Option<Arc<Recording>>,
}

impl Plan {
    pub fn new(session: &Arc<Session>, script: &Script) -> Result<Self> {
        let mut actions: Vec<Action> = Vec::with_capacity(script.steps.len());
        // The last action of each track.
        let mut tails: Vec<usize> = Vec::new();
        for (index, step) in script.steps.iter().enumerate() {
            let continued = tails.iter().position(|tail| step.dependencies.binary_search(tail).is_ok());
            let track = continued.unwrap_or_else(|| match tails.len() {
                MAX_TRACKS => (0..MAX_TRACKS).min_by_key(|&track| tails[track]).unwrap_or(0),
                unused => unused,
            });
            tails.resize(tails.len().max(track + 1), 0);
            tails[track] = index;
            // Tracks are in order, so the last dependency on each is enough.
            let last_on = |other| step.dependencies.iter().rfind(|&&earlier| actions[earlier].track == other).copied();
            let waits: Vec<_> = (0..tails.len()).filter(|&other| other != track).filter_map(last_on).collect();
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
            actions.push(Action { work, program, track, waits, is_awaited: false });
        }
        let is_memory = |work: &&Work| matches!(work, Work::Allocate(_) | Work::Free(_));
        let memory: Vec<_> = actions.iter().map(|action| &action.work).filter(is_memory).cloned().collect();
        let has_resources = !memory.is_empty() || !script.user_objects.is_empty();
        let resources = has_resources.then(|| Arc::new((memory, script.user_objects.clone())) as _);
        let kernels = actions.iter().filter(|action| action.program.is_some()).count();
        let others = actions.iter().filter(|action| !matches!(action.work, Work::Kernel(_) | Work::Empty)).count();
        let recordings = (tails.len() == 1 && kernels >= MIN_RECORDED_KERNELS && others == 0).then(Recordings::new);
        let (session, has_run) = (Arc::downgrade(session), AtomicBool::new(false));
        Ok(Self { session, actions, tracks: tails.len().max(1), resources, recordings, has_run })
    }

    fn record(&self, session: &Session) -> Result<Option<Recording>> {
        let Some(list) = List::recorder(&session.events)? else { return Ok(None) };
        let mut recording = Recording { list, kernels: Default::default() };
        for action in &self.actions {
            if let (Work::Kernel(kernel), Some(program)) = (&action.work, &action.program)
                && !kernel.launch().record(session, &mut recording.list, &mut recording.kernels, program)?
            {
                return Ok(None);
            }
        }
        recording.list.close().map(|()| Some(recording))
    }

    pub fn is_for(&self, session: &Arc<Session>) -> bool {
        self.session.as_ptr() == Arc::as_ptr(session)
    }

    /// With `frees_first`, what the last launch allocated need not have been freed.
    pub fn prepare<'a>(&'a self, stream: &'a Stream, frees_first: bool) -> Result<Run<'a>> {
        let (session, mut places) = (&stream.session, Vec::new());
        for action in &self.actions {
            match &action.work {
                Work::Kernel(kernel) => ensure(!kernel.function.module.is_unloaded(), Error::InvalidDeviceFunction)?,
                Work::Copy(work) => places.push(work.copy.locate(session, false)?),
                Work::Fill(fill) => places.push([fill.locate(session)?, Place::Pageable]),
                Work::Record(event, _) => ensure(event.session.device == session.device, Error::InvalidHandle)?,
                Work::Allocate(memory) if !frees_first && memory.is_allocated() => {
                    return Err(Error::InvalidValue.because("the graph's last launch left memory allocated"));
                }
                _ => {}
            }
        }
        let recordings = self.recordings.as_ref().filter(|_| self.has_run.load(Ordering::Acquire));
        let recording = recordings.and_then(|recordings| recordings.take(|| self.record(session).ok()?));
        Ok(Run { plan: self, session, branches: stream.branches(self.tracks - 1)?, places, recording })
    }
}

impl Run<'_> {
    /// Gives the point at which the whole graph has ended. Each wait is appended after its signal.
    pub fn append(&self, lane: &mut Lane) -> Result<Point> {
        if !self.branches.is_empty() {
            let start = lane.mark(false)?;
            self.branches.iter().try_for_each(|branch| branch.submit(|branch| branch.wait(&start)))?;
        }
        let appended = match &self.recording {
            Some(recording) => lane.list().replay(&recording.list).and_then(|()| lane.keep(recording.clone())),
            None => self.append_actions(lane),
        };
        // The branches rejoin after a failure too.
        for branch in &self.branches {
            branch.marker()?.iter().try_for_each(|end| lane.wait(end))?;
        }
        let end = match &self.plan.resources {
            Some(resources) => lane.defer_to_point(resources.clone()),
            None => lane.mark(false),
        };
        let end = appended.and(end)?;
        self.plan.has_run.store(true, Ordering::Release);
        if let (Some(recordings), Some(recording)) = (&self.plan.recordings, &self.recording) {
            recordings.put_back(recording.clone(), end.clone());
        }
        Ok(end)
    }

    fn append_actions(&self, lane: &mut Lane) -> Result {
        let mut points: Vec<Option<Point>> =
            vec![None; if self.branches.is_empty() { 0 } else { self.plan.actions.len() }];
        let mut places = self.places.iter();
        for (index, action) in self.plan.actions.iter().enumerate() {
            let mut append = |lane: &mut Lane| {
                action.waits.iter().flat_map(|&earlier| &points[earlier]).try_for_each(|point| lane.wait(point))?;
                self.append_work(action, &mut places, lane)?;
                if action.is_awaited {
                    points[index] = Some(lane.mark(false)?);
                }
                Ok(())
            };
            if action.track == 0 { append(lane) } else { self.branches[action.track - 1].submit(append) }?;
        }
        Ok(())
    }

    fn append_work(&self, action: &Action, places: &mut std::slice::Iter<[Place; 2]>, lane: &mut Lane) -> Result {
        let (session, mut next_places) = (self.session, || places.next().expect("each copy and fill was located"));
        match &action.work {
            Work::Kernel(kernel) => {
                kernel.launch().append_first(session, lane, action.program.as_ref().expect("each kernel was built"))
            }
            Work::Copy(work) => work.copy.append_without_waiting(session, lane, next_places()),
            Work::Fill(fill) => fill.append(session, lane, &next_places()[0]),
            Work::Host(function) => function.append(session, lane),
            Work::Wait(event, _) => event.last_record().append_wait(lane),
            Work::Record(event, _) => event.append_record(lane),
            Work::Allocate(memory) | Work::Free(memory) => {
                memory.set_allocated(matches!(action.work, Work::Allocate(_)));
                Ok(())
            }
            Work::Empty | Work::Child(_) => Ok(()),
        }
    }
}

//! Executable graphs.
//!
//! Instantiating sorts the nodes topologically into a flat list of steps. A child graph's nodes come just before the
//! node that holds it, which then only waits for their leaves. So A -> child(X -> Y) -> B becomes A, X, Y, child, B.
//! Equal graphs give equal lists, so an update can compare two lists step by step.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::user_object::UserObject;
use super::{Contents, Graph, Work};
use crate::abi::*;
use crate::device::{Device, Resource, ResourceKey, Session, Stage};
use crate::error::{Error, Result, valid};
use crate::handle::{Kind, Table};
use crate::queue::LazyPoint;
use crate::stream::{Stream, capture};
use crate::sync::{Mutex, Rank};

pub static EXECUTABLES: Table<Executable> = Table::new(Kind::Executable);

pub struct Executable {
    pub flags: GraphInstantiateFlags,
    /// The index of each node's step, by the node's handle.
    step_indices: FxHashMap<usize, usize>,
    state: Mutex<State>,
    /// Its claim to the memory of its allocation nodes.
    _claim: Arc<()>,
}

/// A value taken out of this must be dropped after unlocking, since that may run the program's destructors.
struct State {
    schedule: Arc<Schedule>,
    /// The schedule, prepared for the device that it was last launched on.
    plan: Option<Arc<Plan>>,
    /// Launches of one executable run one after another, on whichever streams.
    last_launch: Option<LazyPoint>,
    ties: Vec<Arc<SessionTie>>,
}

/// Lets a reset release what an executable has prepared for that session. As on AMD, the executable itself lives on.
struct SessionTie {
    executable: Weak<Executable>,
    session: Weak<Session>,
    key: ResourceKey,
}

impl Resource for SessionTie {
    fn key(&self) -> &ResourceKey {
        &self.key
    }

    fn release(&self) {
        let Some(executable) = self.executable.upgrade() else { return };
        let mut state = executable.state.lock();
        let of_session = (state.plan.take(), state.last_launch.take_if(|end| end.is_known_passed()));
        drop((state, of_session));
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        for tie in &self.state.get_mut().ties {
            tie.session.upgrade().inspect(|session| session.resources.remove(&**tie));
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Schedule {
    /// Each comes after its dependencies.
    pub steps: Vec<Step>,
    pub user_objects: Vec<Arc<UserObject>>,
}

#[derive(Clone)]
pub(super) struct Step {
    pub node: usize,
    pub work: Work,
    pub device: Option<&'static Device>,
    pub dependencies: Vec<usize>,
    pub is_enabled: bool,
    /// For a child graph: how many steps before this one are its nodes. This one only waits for them.
    inner_steps: usize,
}

/// Why an executable cannot take a graph's parameters: a `hipGraphExecUpdateResult`, and the node at fault or 0.
pub struct Mismatch(pub u32, pub usize);

impl Schedule {
    fn of(graph: &Graph) -> Result<Self> {
        let mut schedule = Self::default();
        schedule.append(graph, &[]).map(|_| schedule)
    }

    /// Appends a graph's nodes, with its roots after the steps `entry`, and returns the steps of its leaves.
    fn append(&mut self, graph: &Graph, entry: &[usize]) -> Result<Vec<usize>> {
        let Contents { nodes, user_objects, .. } = graph.read(Contents::clone);
        self.user_objects.extend(user_objects.into_values().map(|(object, _)| object));
        let index = |handle: &usize| nodes.get_index_of(handle).expect("edges join nodes of one graph");
        let mut missing: Vec<_> = nodes.values().map(|node| node.dependencies.len()).collect();
        // Taking the oldest ready node first gives equal graphs equal orders.
        let mut ready: BinaryHeap<_> = (0..nodes.len()).filter(|&at| missing[at] == 0).map(Reverse).collect();
        let (mut steps, mut leaves) = (vec![0; nodes.len()], Vec::new());
        while let Some(Reverse(at)) = ready.pop() {
            let (&handle, node) = nodes.get_index(at).expect("the index is a node's");
            let mut dependencies: Vec<_> = node.dependencies.iter().map(|handle| steps[index(handle)]).collect();
            if dependencies.is_empty() {
                dependencies = entry.to_vec();
            }
            let first = self.steps.len();
            if let Work::Child(child) = &node.work
                && let inner_leaves @ [_, ..] = &self.append(&child.0, &dependencies)?[..]
            {
                dependencies = inner_leaves.to_vec();
            }
            dependencies.sort_unstable();
            steps[at] = self.steps.len();
            let (work, device, inner_steps) = (node.work.clone(), node.device, steps[at] - first);
            self.steps.push(Step { node: handle, work, device, dependencies, is_enabled: true, inner_steps });
            leaves.extend(node.dependents.is_empty().then_some(steps[at]));
            for dependent in node.dependents.iter().map(index) {
                missing[dependent] -= 1;
                ready.extend((missing[dependent] == 0).then_some(Reverse(dependent)));
            }
        }
        // Nodes on a cycle never become ready.
        valid(missing.iter().all(|&count| count == 0)).map(|()| leaves)
    }

    /// Compares `count` steps from `first` on with all of `other`'s. Edges from outside them are left out.
    fn compare(&self, first: usize, count: usize, other: &Self) -> Option<Mismatch> {
        if count != other.steps.len() {
            return Some(Mismatch(hipGraphExecUpdateErrorTopologyChanged, 0));
        }
        self.steps[first..].iter().zip(&other.steps).find_map(|(old, new)| {
            let inner = old.dependencies.iter().filter_map(|step| step.checked_sub(first));
            let why = match (&old.work, &new.work) {
                _ if !inner.eq(new.dependencies.iter().copied()) => hipGraphExecUpdateErrorTopologyChanged,
                (old, new) if !old.has_same_type(new) => hipGraphExecUpdateErrorNodeTypeChanged,
                _ if old.device != new.device => hipGraphExecUpdateErrorUnsupportedFunctionChange,
                _ if old.inner_steps != new.inner_steps => hipGraphExecUpdateErrorTopologyChanged,
                _ => return None,
            };
            Some(Mismatch(why, new.node))
        })
    }
}

impl Executable {
    pub fn create(graph: &Graph, flags: GraphInstantiateFlags) -> Result<usize> {
        let schedule = Arc::new(Schedule::of(graph)?);
        let claim = Arc::new(());
        for step in &schedule.steps {
            if let Work::Allocate(memory) = &step.work {
                memory.claim(&claim)?;
            }
        }
        let step_indices = schedule.steps.iter().map(|step| step.node).zip(0..).collect();
        let state = State { schedule, plan: None, last_launch: None, ties: Vec::new() };
        let state = Mutex::new(Rank::Executable, state);
        EXECUTABLES.insert(Arc::new(Self { flags, step_indices, state, _claim: claim }))
    }

    fn tie_to(self: &Arc<Self>, session: &Arc<Session>) {
        let ties = &mut self.state.lock().ties;
        ties.retain(|tie| tie.session.strong_count() != 0);
        if ties.iter().all(|tie| tie.session.as_ptr() != Arc::as_ptr(session)) {
            let (executable, key) = (Arc::downgrade(self), ResourceKey::default());
            let tie = ties.push_mut(Arc::new(SessionTie { executable, session: Arc::downgrade(session), key }));
            session.resources.add(Stage::Object, tie.clone());
        }
    }

    pub fn get(handle: usize) -> Result<Arc<Self>> {
        EXECUTABLES.get(handle).ok_or(Error::InvalidValue)
    }

    fn step_index(&self, node: usize) -> Result<usize> {
        self.step_indices.get(&node).copied().ok_or(Error::InvalidValue)
    }

    /// `change` returns what it has replaced, to be dropped after unlocking. Launches in flight are not affected.
    fn change<T>(&self, change: impl FnOnce(&mut Schedule) -> T) -> T {
        let mut state = self.state.lock();
        let plan = state.plan.take();
        let replaced = change(Arc::make_mut(&mut state.schedule));
        drop((state, plan));
        replaced
    }

    /// A node's work, and whether it is enabled.
    pub fn node(&self, node: usize) -> Result<(Work, bool)> {
        let (index, state) = (self.step_index(node)?, self.state.lock());
        Ok((state.schedule.steps[index].work.clone(), state.schedule.steps[index].is_enabled))
    }

    pub fn replace(&self, node: usize, work: Work) -> Result {
        valid(self.node(node)?.0.has_same_type(&work))?;
        let index = self.step_index(node)?;
        if let Work::Child(child) = &work {
            let count = self.state.lock().schedule.steps[index].inner_steps;
            return self.update_steps(index - count, count, &child.0)?.map_or(Ok(()), |_| Err(Error::InvalidValue));
        }
        self.change(|schedule| std::mem::replace(&mut schedule.steps[index].work, work));
        Ok(())
    }

    pub fn set_enabled(&self, node: usize, is_enabled: bool) -> Result {
        self.step_index(node).map(|index| self.change(|schedule| schedule.steps[index].is_enabled = is_enabled))
    }

    /// Takes the parameters of a graph with the same topology.
    pub fn update(&self, graph: &Graph) -> Result<Option<Mismatch>> {
        let count = self.state.lock().schedule.steps.len();
        self.update_steps(0, count, graph)
    }

    /// Gives `count` steps from `first` on the parameters of `graph`'s nodes, if they match.
    fn update_steps(&self, first: usize, count: usize, graph: &Graph) -> Result<Option<Mismatch>> {
        let mut new = Schedule::of(graph)?;
        Ok(self.change(|schedule| {
            let mismatch = schedule.compare(first, count, &new);
            if mismatch.is_none() {
                let pairs = schedule.steps[first..].iter_mut().zip(&mut new.steps);
                pairs.for_each(|(old, new)| std::mem::swap(&mut old.work, &mut new.work));
                if count == schedule.steps.len() {
                    std::mem::swap(&mut schedule.user_objects, &mut new.user_objects);
                } else {
                    schedule.user_objects.append(&mut new.user_objects);
                }
            }
            mismatch
        }))
    }

    /// Builds the kernels for a device, unless that is done.
    pub fn upload(self: &Arc<Self>, session: &Arc<Session>) -> Result {
        self.plan(session).map(drop)
    }

    fn plan(self: &Arc<Self>, session: &Arc<Session>) -> Result<Arc<Plan>> {
        let state = self.state.lock();
        if let Some(plan) = state.plan.as_ref().filter(|plan| plan.is_for(session)) {
            return Ok(plan.clone());
        }
        let schedule = state.schedule.clone();
        drop(state);
        let plan = Arc::new(Plan::new(session, &schedule)?);
        plan.sessions().for_each(|session| self.tie_to(&session));
        let mut state = self.state.lock();
        let stale = if Arc::ptr_eq(&state.schedule, &schedule) { state.plan.replace(plan.clone()) } else { None };
        drop((state, stale));
        Ok(plan)
    }

    pub fn launch(self: &Arc<Self>, stream: &Stream) -> Result {
        capture::refuse_on(stream)?;
        let plan = self.plan(&stream.session)?;
        let frees_first = self.flags.contains(hipGraphInstantiateFlagAutoFreeOnLaunch);
        let mut launch = plan.prepare(stream, frees_first)?;
        let mut state = self.state.lock();
        let earlier = match &mut state.last_launch {
            Some(end) if end.is_on(&stream.queue) => {
                end.waive();
                None
            }
            Some(end) => end.point()?,
            None => None,
        };
        let end = stream.submit(|queue| {
            earlier.iter().try_for_each(|point| queue.wait(point))?;
            launch.append(queue)?;
            queue.mark_lazily()
        });
        let appended = end.map(|end| state.last_launch = Some(end));
        drop(state);
        // A launch that failed half-way has left work behind too.
        appended.and(launch.finish())
    }
}

//! Graphs: what the program builds or captures, and the executables made from them.

pub mod capture;
mod dot;
mod enqueue;
pub mod executable;
mod plan;
mod recording;
pub mod user_object;
mod work;

use std::sync::{Arc, Once, Weak};

pub use enqueue::enqueue;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use user_object::UserObject;
pub use work::{CopyWork, KernelWork, Work};

use crate::device::Device;
use crate::error::{Error, Result, valid};
use crate::handle::{Kind, Table};
use crate::sync::{Mutex, Rank};
use crate::{lifecycle, stream};

static GRAPHS: Table<Graph> = Table::new(Kind::Graph);
/// Each node's graph.
static NODES: Table<Weak<Graph>> = Table::new(Kind::Node);

pub struct Graph {
    pub handle: usize,
    /// It belongs to a node of another graph.
    pub is_child: bool,
    contents: Mutex<Contents>,
}

/// A value taken out of this must be dropped after unlocking, since that may run the program's destructors.
#[derive(Clone, Default)]
pub struct Contents {
    /// By their handles, in the order in which they were added.
    pub nodes: IndexMap<usize, Node, FxBuildHasher>,
    /// With the number of references to each.
    pub user_objects: FxHashMap<usize, (Arc<UserObject>, u32)>,
    /// For a clone: the handle of each node, by that of its original.
    pub clones: FxHashMap<usize, usize>,
}

#[derive(Clone)]
pub struct Node {
    pub work: Work,
    /// Set if it was captured on another device than the capture began on. Other nodes run on the launch's device.
    pub device: Option<&'static Device>,
    pub dependencies: Vec<usize>,
    pub dependents: Vec<usize>,
}

/// A child graph. Its handle becomes stale when its node is dropped.
pub struct Child(pub Arc<Graph>);

impl Drop for Child {
    fn drop(&mut self) {
        GRAPHS.remove(self.0.handle);
    }
}

/// Graphs belong to no device, so no reset releases them. User objects are not destroyed, since their owners may be gone.
fn release_at_exit() {
    user_object::skip_destructors();
    stream::capture::leave_where(|_| true);
    executable::EXECUTABLES.clear();
    GRAPHS.clear();
}

impl Graph {
    pub fn new(is_child: bool) -> Result<Arc<Self>> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| lifecycle::add_exit_hook(release_at_exit));
        let contents = Mutex::new(Rank::Graph, Contents::default());
        GRAPHS.insert_with(|handle| Arc::new(Self { handle, is_child, contents })).map(|(_, graph)| graph)
    }

    pub fn get(handle: usize) -> Result<Arc<Self>> {
        GRAPHS.get(handle).ok_or(Error::InvalidValue)
    }

    pub fn of_node(node: usize) -> Result<Arc<Self>> {
        NODES.get(node).and_then(|graph| graph.upgrade()).ok_or(Error::InvalidValue)
    }

    pub fn destroy(&self) -> Result {
        GRAPHS.remove(self.handle).map(drop).ok_or(Error::InvalidValue)
    }

    pub fn read<T>(&self, function: impl FnOnce(&Contents) -> T) -> T {
        function(&self.contents.lock())
    }

    pub fn read_node<T>(node: usize, function: impl FnOnce(&Node) -> T) -> Result<T> {
        Self::of_node(node)?.read(|contents| contents.nodes.get(&node).map(function)).ok_or(Error::InvalidValue)
    }

    pub fn add(
        self: &Arc<Self>,
        work: &Work,
        device: Option<&'static Device>,
        dependencies: &[usize],
    ) -> Result<usize> {
        let mut contents = self.contents.lock();
        let mut seen = FxHashSet::default();
        valid(dependencies.iter().all(|node| contents.nodes.contains_key(node) && seen.insert(node)))?;
        let handle = NODES.insert(Arc::new(Arc::downgrade(self)))?;
        dependencies.iter().for_each(|node| contents.nodes[node].dependents.push(handle));
        let node = Node { work: work.clone(), device, dependencies: dependencies.to_vec(), dependents: Vec::new() };
        contents.nodes.insert(handle, node);
        Ok(handle)
    }

    /// Gives a node other work of the same type.
    pub fn replace(node: usize, work: &Work) -> Result {
        let graph = Self::of_node(node)?;
        let mut contents = graph.contents.lock();
        let slot =
            contents.nodes.get_mut(&node).filter(|node| node.work.has_same_type(work)).ok_or(Error::InvalidValue)?;
        let old = std::mem::replace(&mut slot.work, work.clone());
        drop((contents, old));
        Ok(())
    }

    pub fn remove(&self, handle: usize) -> Result {
        let mut contents = self.contents.lock();
        let node = contents.nodes.shift_remove(&handle).ok_or(Error::InvalidValue)?;
        node.dependencies.iter().for_each(|other| contents.nodes[other].dependents.retain(|&known| known != handle));
        node.dependents.iter().for_each(|other| contents.nodes[other].dependencies.retain(|&known| known != handle));
        NODES.remove(handle);
        drop((contents, node));
        Ok(())
    }

    /// Adds or removes all of the edges, or none.
    pub fn set_edges(&self, from: &[usize], to: &[usize], are_wanted: bool) -> Result {
        let nodes = &mut self.contents.lock().nodes;
        let mut seen = FxHashSet::default();
        valid(from.iter().zip(to).all(|(from, to)| {
            let is_there = nodes.get(to).map(|node| node.dependencies.contains(from));
            from != to && nodes.contains_key(from) && is_there == Some(!are_wanted) && seen.insert((from, to))
        }))?;
        for (from, to) in from.iter().zip(to) {
            if are_wanted {
                nodes[to].dependencies.push(*from);
                nodes[from].dependents.push(*to);
            } else {
                nodes[to].dependencies.retain(|node| node != from);
                nodes[from].dependents.retain(|node| node != to);
            }
        }
        Ok(())
    }

    /// A deep copy. A graph that allocates cannot have one, since an allocation has a single address.
    pub fn duplicate(&self, is_child: bool) -> Result<Arc<Self>> {
        let original = self.read(Contents::clone);
        if original.nodes.values().any(|node| matches!(node.work, Work::Allocate(_) | Work::Free(_))) {
            return Err(Error::NotSupported);
        }
        let copy = Self::new(is_child)?;
        let fill = || {
            let mut clones = FxHashMap::default();
            for (&handle, node) in &original.nodes {
                let work = match &node.work {
                    Work::Child(child) => Work::child(&child.0)?,
                    work => work.clone(),
                };
                clones.insert(handle, copy.add(&work, node.device, &[])?);
            }
            let mut contents = copy.contents.lock();
            for (new, old) in contents.nodes.values_mut().zip(original.nodes.values()) {
                new.dependencies = old.dependencies.iter().map(|node| clones[node]).collect();
                new.dependents = old.dependents.iter().map(|node| clones[node]).collect();
            }
            (contents.clones, contents.user_objects) = (clones, original.user_objects.clone());
            Ok(())
        };
        fill().inspect_err(|_| _ = copy.destroy()).map(|()| copy.clone())
    }

    pub fn retain(&self, handle: usize, object: &Arc<UserObject>, count: u32) {
        let objects = &mut self.contents.lock().user_objects;
        let held = &mut objects.entry(handle).or_insert_with(|| (object.clone(), 0)).1;
        *held = held.saturating_add(count);
    }

    pub fn release(&self, handle: usize, count: u32) {
        let mut contents = self.contents.lock();
        let Some((_, held)) = contents.user_objects.get_mut(&handle) else { return };
        *held = held.saturating_sub(count);
        let object = if *held == 0 { contents.user_objects.remove(&handle) } else { None };
        drop((contents, object));
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        for &node in self.contents.get_mut().nodes.keys() {
            NODES.remove(node);
        }
    }
}

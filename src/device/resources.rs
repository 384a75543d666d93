//! What a session owns, so that a reset can release it without knowing its type.
//!
//! An object of a higher layer, such as an event, adds itself here when it is created, and removes itself when the
//! program destroys it. The global tables only map handles and addresses to objects.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::sync::Mutex;

pub trait Resource: Send + Sync {
    /// Destroys the object, as the program would have. It must not wait for the session, and another thread may be
    /// destroying it too.
    fn release(&self);
}

/// When teardown releases a resource.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// First, before the queues finish their work.
    Stream,
    /// Once the queues are closed.
    Object,
    /// Last, once no other device can be using it.
    Memory,
    /// As `Memory`, but not at exit, when other threads may still be reading it.
    HostMemory,
}

/// By the object's address.
pub struct Resources(Mutex<FxHashMap<usize, Entry>>);

type Entry = (Stage, Arc<dyn Resource>);

fn key(resource: &dyn Resource) -> usize {
    std::ptr::from_ref(resource).addr()
}

impl Resources {
    pub(super) fn new() -> Self {
        Self(Mutex::leaf(FxHashMap::default()))
    }

    pub fn add(&self, stage: Stage, resource: Arc<dyn Resource>) {
        self.0.lock().insert(key(&*resource), (stage, resource));
    }

    /// Does nothing if teardown has taken the resource already.
    pub fn remove(&self, resource: &dyn Resource) {
        let removed = self.0.lock().remove(&key(resource));
        drop(removed);
    }

    pub(super) fn take(&self, stage: Stage) -> Vec<Arc<dyn Resource>> {
        self.0.lock().extract_if(|_, entry| entry.0 == stage).map(|(_, (_, resource))| resource).collect()
    }
}

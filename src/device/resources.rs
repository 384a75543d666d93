//! What a session owns, so that a reset can release it without knowing its type.
//!
//! An object of a higher layer, such as an event, adds itself here when it is created, and removes itself when the
//! program destroys it. The global tables only map handles and addresses to objects.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use slab::Slab;

use crate::sync::Mutex;

pub trait Resource: Send + Sync {
    fn key(&self) -> &ResourceKey;

    /// Destroys the object, as the program would have. It must not wait for the session, and another thread may be
    /// destroying it too.
    fn release(&self);
}

/// A resource's index in its session's list. It is read and written under that list's lock.
#[derive(Default)]
pub struct ResourceKey(AtomicUsize);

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

pub struct Resources {
    list: Mutex<Slab<(Stage, Arc<dyn Resource>)>>,
    /// For each stage, whether [`Self::add_once`] has added its resource.
    is_added: [AtomicBool; 4],
}

impl Resources {
    pub(super) fn new() -> Self {
        Self { list: Mutex::leaf(Slab::new()), is_added: Default::default() }
    }

    /// The resource must not be in the list already.
    #[inline]
    pub fn add(&self, stage: Stage, resource: Arc<impl Resource + 'static>) {
        let mut all = self.list.lock();
        let entry = all.vacant_entry();
        resource.key().0.store(entry.key(), Relaxed);
        entry.insert((stage, resource));
    }

    /// Adds the one resource that stands for all of a stage's objects, unless an earlier call has.
    #[inline]
    pub fn add_once<R: Resource + 'static>(&self, stage: Stage, make: impl FnOnce() -> R) {
        let is_added = &self.is_added[stage as usize];
        if !is_added.load(Relaxed) && !is_added.swap(true, Relaxed) {
            self.add(stage, Arc::new(make()));
        }
    }

    /// Does nothing if the resource is no longer in the list. Its key may then be another's.
    #[inline]
    pub fn remove(&self, resource: &impl Resource) {
        let mut all = self.list.lock();
        let key = resource.key().0.load(Relaxed);
        if all.get(key).is_some_and(|(_, listed)| std::ptr::addr_eq(Arc::as_ptr(listed), resource)) {
            let removed = all.remove(key);
            drop(all);
            drop(removed);
        }
    }

    pub(super) fn take(&self, stage: Stage) -> Vec<Arc<dyn Resource>> {
        let mut all = self.list.lock();
        let keys: Vec<_> = all.iter().filter(|(_, entry)| entry.0 == stage).map(|(key, _)| key).collect();
        keys.into_iter().map(|key| all.remove(key).1).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Object(ResourceKey);

    impl Resource for Object {
        fn key(&self) -> &ResourceKey {
            &self.0
        }

        fn release(&self) {}
    }

    #[test]
    fn removing_what_teardown_has_taken_spares_the_next_holder_of_its_key() {
        let (resources, [old, new, memory]) = (Resources::new(), <[Arc<Object>; 3]>::default());
        resources.add(Stage::Object, old.clone());
        resources.add(Stage::Memory, memory.clone());
        assert_eq!(resources.take(Stage::Object).len(), 1);
        resources.add(Stage::Object, new.clone());
        assert_eq!(old.0.0.load(Relaxed), new.0.0.load(Relaxed));
        resources.remove(&*old);
        resources.remove(&*memory);
        assert_eq!([&old, &new, &memory].map(Arc::strong_count), [1, 2, 1]);
    }
}

//! Lets a session own its allocations as two resources, one for each stage of teardown.
//!
//! The table of addresses lists every allocation already. A second list would make `hipMalloc` and `hipFree` a seventh
//! slower.

use std::sync::{Arc, Weak};

use super::{ALLOCATIONS, Allocation, Kind};
use crate::device::{Resource, ResourceKey, Session, Stage, store};

struct SessionAllocations {
    session: Weak<Session>,
    stage: Stage,
    key: ResourceKey,
}

/// Makes sure that the session's teardown releases its allocations of this kind.
#[inline]
pub fn release_with(session: &Arc<Session>, kind: Kind) {
    if let Some(stage) = stage_of(kind) {
        let all = || SessionAllocations { session: Arc::downgrade(session), stage, key: ResourceKey::default() };
        session.resources.add_once(stage, all);
    }
}

fn stage_of(kind: Kind) -> Option<Stage> {
    match kind {
        // Its module owns it.
        Kind::ManagedVariable => None,
        Kind::Pinned | Kind::Managed => Some(Stage::HostMemory),
        _ => Some(Stage::Memory),
    }
}

impl Resource for SessionAllocations {
    fn key(&self) -> &ResourceKey {
        &self.key
    }

    fn release(&self) {
        let is_ours = |found: &&Arc<Allocation>| {
            Arc::as_ptr(&found.session) == self.session.as_ptr() && stage_of(found.kind) == Some(self.stage)
        };
        let ours: Vec<_> = ALLOCATIONS.read().values().filter(is_ours).cloned().collect();
        if let Some(owner) = ours.first().map(|allocation| allocation.session.device) {
            // Another device may be copying from them. A failure means that the device will run nothing more.
            for other in store::sessions().iter().filter(|other| other.device != owner) {
                let _ = other.wait_ignoring_faults();
            }
        }
        ours.into_iter().for_each(|allocation| _ = allocation.remove());
    }
}

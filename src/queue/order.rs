//! The implicit order between a device's legacy default stream and its blocking streams.
//!
//! Before a queue takes an operation, each peer with new work gets a marker, and the queue gets a wait for it. Nothing
//! records an event after each operation, so a queue without busy peers pays nothing. With the legacy queue L and the
//! blocking queues A and B:
//!
//! ```text
//! the program launches    L gets                 A gets                 B gets
//! k1 on A                                        k1
//! k2 on A                                        k2
//! k3 on L                 wait for 1, k3         marker 1
//! k4 on B                 marker 2                                      wait for 2, k4
//! k5 on A                 (marker 2 is reused)   wait for 2, k5
//! ```
//!
//! Markers do not count as new work, or two idle peers would keep waiting for each other.

use std::sync::Arc;
use std::sync::atomic::Ordering::Acquire;

use super::locked::State;
use super::{LockedQueue, Queue, Role};
use crate::error::Result;
use crate::sync::MutexGuard;

impl Queue {
    /// Locks this queue, and makes its next operation wait for the new work of its peers.
    ///
    /// The lock is held while the waits are appended. So if another submitter finds no peer with new work, the waits
    /// for that work are already in the list.
    #[inline(always)]
    pub(super) fn add_dependencies_queue_sync(self: &Arc<Self>) -> Result<MutexGuard<'_, Option<State>>> {
        let mut state = self.state.lock();
        match &self.role {
            Role::Legacy if self.device_queues.is_any_ahead_of_legacy() => self.follow_blocking_queues(&mut state)?,
            Role::Blocking(legacy) if LockedQueue::is_behind(&state, legacy) => {
                // The legacy queue's lock must be taken first.
                drop(state);
                return self.follow_legacy_queue(legacy);
            }
            _ => {}
        }
        Ok(state)
    }

    #[inline(never)]
    fn follow_blocking_queues(self: &Arc<Self>, state: &mut Option<State>) -> Result {
        let mut locked = LockedQueue::open(self, state)?;
        // Going by rising IDs visits each peer once, however fast they take new work.
        let mut last = 0;
        while let Some(peer) = self.device_queues.take_next_ahead(last) {
            last = peer.id;
            let mut peer_state = peer.state.lock();
            let followed = LockedQueue::inject(&peer, &mut peer_state)
                .and_then(|marker| marker.map_or(Ok(()), |marker| locked.wait(&marker)));
            if let Some(peer_state) = peer_state.as_mut() {
                peer_state.is_ahead_of_legacy = false;
                if followed.is_err() {
                    // The next operation must try again.
                    self.device_queues.note_work(&peer, peer_state);
                }
            }
            followed?;
        }
        Ok(())
    }

    #[inline(never)]
    fn follow_legacy_queue<'a>(self: &'a Arc<Self>, legacy: &Arc<Self>) -> Result<MutexGuard<'a, Option<State>>> {
        let mut legacy_state = legacy.state.lock();
        let work = legacy.work.load(Acquire);
        let marker = LockedQueue::inject(legacy, &mut legacy_state)?;
        let mut state = self.state.lock();
        drop(legacy_state);
        let mut locked = LockedQueue::open(self, &mut state)?;
        marker.map_or(Ok(()), |marker| locked.wait(&marker))?;
        locked.state.legacy_seen = work;
        Ok(state)
    }
}

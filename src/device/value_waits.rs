//! The waits for values that are still in a queue. Unlike other work they may never end, so the end of the process
//! gives up on them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::Session;
use crate::error::Result;
use crate::queue::LockedQueue;
use crate::ze::Marker;

/// How long a stream may stand at a wait before [`outlast`] gives up.
pub const PATIENCE: Duration = Duration::from_secs(3);
/// In nanoseconds.
const POLL_INTERVAL: u64 = 1_000_000;

static ARE_ABANDONED: AtomicBool = AtomicBool::new(false);

/// Attached to a queue: its waits, oldest first.
#[derive(Default)]
struct Pending(VecDeque<Wait>);

struct Wait {
    before: Marker,
    after: Marker,
    /// When [`outlast`] first saw the queue stand here.
    reached: Option<Instant>,
}

impl Pending {
    /// Forgets the waits that have ended. After a fault, all have.
    fn prune(&mut self) -> &mut VecDeque<Wait> {
        while self.0.pop_front_if(|wait| wait.after.wait(0) != Ok(false)).is_some() {}
        &mut self.0
    }

    /// The marker after the last wait, and how long the queue has stood at the first, if it has got there.
    fn progress(&mut self) -> Option<(Marker, Option<Duration>)> {
        let end = self.prune().back()?.after.clone();
        let first = self.0.front_mut()?;
        let is_reached = first.before.wait(0) == Ok(true);
        Some((end, is_reached.then(|| first.reached.get_or_insert_with(Instant::now).elapsed())))
    }
}

/// `append` appends one wait.
pub fn track(queue: &mut LockedQueue, append: impl FnOnce(&mut LockedQueue) -> Result) -> Result {
    let before = queue.mark(false)?.marker;
    append(queue)?;
    let after = queue.mark(false)?.marker;
    queue.attachments().get::<Pending>().prune().push_back(Wait { before, after, reached: None });
    Ok(())
}

/// Blocks until the sessions have no wait for a value. Returns `false` once each stream that stands at one has done so
/// for [`PATIENCE`].
pub fn outlast(sessions: &[Arc<Session>]) -> bool {
    loop {
        let queues = sessions.iter().flat_map(|session| session.queues.active_queues());
        let pending =
            queues.filter_map(|queue| queue.inspect(|_, attachments| attachments.get::<Pending>().progress())?);
        let unfinished = pending.filter(|(end, _)| end.wait(POLL_INTERVAL) == Ok(false));
        let stalls: Vec<_> = unfinished.map(|(_, stall)| stall).collect();
        if stalls.is_empty() {
            return true;
        }
        if stalls.into_iter().flatten().min().is_some_and(|shortest| shortest >= PATIENCE) {
            return false;
        }
        // A failed kernel ends the waits.
        sessions.iter().for_each(|session| _ = session.poll_status());
    }
}

/// The process is ending with its waits in place, so nothing may poll a value through the driver any more.
pub fn abandon() {
    ARE_ABANDONED.store(true, Relaxed);
}

pub fn are_abandoned() -> bool {
    ARE_ABANDONED.load(Relaxed)
}

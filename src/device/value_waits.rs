//! Unlike other work, a wait for a value may never end. So the end of the process gives up on it, once nothing runs
//! that could write the value.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use super::Session;

/// How long all busy queues may be stalled before [`outlast`] gives up.
pub const PATIENCE: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// A round of [`outlast`] holds it for reading, before any other lock.
static ARE_ABANDONED: RwLock<bool> = RwLock::new(false);

/// Blocks until the sessions have no wait for a value. Returns `false` once none of their work has run for [`PATIENCE`].
pub fn outlast(sessions: &[Arc<Session>]) -> bool {
    let (mut last_progress, mut earlier_waits) = (Instant::now(), 0);
    loop {
        let are_abandoned = ARE_ABANDONED.read().unwrap_or_else(PoisonError::into_inner);
        if *are_abandoned {
            // Another thread is ending the process, and the driver's state with it.
            loop {
                std::thread::park();
            }
        }
        // The utility queue keeps reading a value that the host polls.
        let queues = sessions.iter().flat_map(|session| session.busy_program_queues());
        let standings: Vec<_> = queues.map(|queue| (queue.standing(), queue)).collect();
        let waits: usize = standings.iter().map(|(standing, _)| standing.value_waits).sum();
        if waits == 0 {
            return true;
        }
        let has_running = standings.iter().any(|(standing, queue)| !standing.is_stalled && queue.query() == Ok(false));
        if std::mem::replace(&mut earlier_waits, waits) != waits || has_running {
            last_progress = Instant::now();
        } else if last_progress.elapsed() >= PATIENCE {
            return false;
        }
        // A failed kernel ends the waits.
        sessions.iter().for_each(|session| _ = session.poll_status());
        drop(are_abandoned);
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// The process is ending with its waits in place, so nothing may poll a value through the driver any more.
pub fn abandon() {
    *ARE_ABANDONED.write().unwrap_or_else(PoisonError::into_inner) = true;
}

pub fn are_abandoned() -> bool {
    *ARE_ABANDONED.read().unwrap_or_else(PoisonError::into_inner)
}

//! Some calls of CUDA wait until the GPUs are idle, and a running kernel may be waiting for the thread that calls.
//! So a call that can be put off, a *job*, is made only when no GPU has work.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::cuda::{self, Handle};
use crate::error::lock;
use crate::signal::{Deadline, poll};

/// Each stream's context.
static STREAMS: Mutex<BTreeMap<Handle, Handle>> = Mutex::new(BTreeMap::new());
/// The number of [`Submitting`], plus [`PAUSED`] during a job.
static SUBMITTERS: AtomicUsize = AtomicUsize::new(0);
const PAUSED: usize = 1 << 32;
/// Held during a job, and while one waits for its deadline. So a submitter that blocks holds up nobody for long.
static JOB: Mutex<()> = Mutex::new(());

pub fn watch(stream: Handle, context: Handle) {
    lock(&STREAMS).insert(stream, context);
}

pub fn unwatch(stream: Handle) {
    lock(&STREAMS).remove(&stream);
}

/// To be held while a stream is given work.
pub struct Submitting {
    /// No other thread was giving work, so none is blocked on a full stream. CUDA cannot allocate while one is.
    pub is_alone: bool,
}

impl Submitting {
    #[inline]
    pub fn begin() -> Self {
        loop {
            let others = SUBMITTERS.fetch_add(1, Acquire);
            if others < PAUSED {
                return Self { is_alone: others == 0 };
            }
            SUBMITTERS.fetch_sub(1, Release);
            drop(lock(&JOB));
        }
    }
}

impl Drop for Submitting {
    #[inline]
    fn drop(&mut self) {
        SUBMITTERS.fetch_sub(1, Release);
    }
}

/// Counts the tries at a job. Only tries 1, 2, 4, 8 and so on wait, so GPUs that stay busy cost little in sum.
#[derive(Default)]
pub struct Backoff(AtomicUsize);

impl Backoff {
    /// How long the next try may wait.
    pub fn next_deadline(&self, nanoseconds: u64) -> Deadline {
        let waits = (self.0.fetch_add(1, Relaxed) + 1).is_power_of_two();
        Deadline::after(if waits { nanoseconds } else { 0 })
    }

    pub fn reset(&self) {
        self.0.store(0, Relaxed);
    }
}

/// Runs `job` if the GPUs are idle, and keeps them so meanwhile. Some GPU's context must be current.
pub fn if_idle<T>(job: impl FnOnce() -> T) -> Option<T> {
    let _job = JOB.try_lock().ok()?;
    pause(Deadline::after(0), |_| true, job)
}

/// The same for one context, or for all. They have until the deadline to finish their work, and get no more meanwhile.
pub fn when_idle<T>(context: Option<Handle>, deadline: Deadline, job: impl FnOnce() -> T) -> Option<T> {
    let _job = if deadline == Deadline::Now { JOB.try_lock().ok()? } else { lock(&JOB) };
    pause(deadline, |other| context.is_none_or(|context| context == other), job)
}

fn pause<T>(deadline: Deadline, counts: impl Fn(Handle) -> bool, job: impl FnOnce() -> T) -> Option<T> {
    let is_busy =
        |(&stream, &context): (&Handle, &Handle)| counts(context) && status!(cuStreamQuery(stream)) == cuda::NOT_READY;
    SUBMITTERS.fetch_add(PAUSED, Acquire);
    let is_idle = poll(deadline, || SUBMITTERS.load(Acquire) == PAUSED && !lock(&STREAMS).iter().any(is_busy));
    let result = is_idle.then(job);
    SUBMITTERS.fetch_sub(PAUSED, Release);
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ever_fewer_tries_wait() {
        let backoff = Backoff::default();
        let waiting = || Vec::from_iter((1..20).filter(|_| backoff.next_deadline(1) != Deadline::Now));
        assert_eq!(waiting(), [1, 2, 4, 8, 16]);
        backoff.reset();
        assert_eq!(waiting(), [1, 2, 4, 8, 16]);
    }
}

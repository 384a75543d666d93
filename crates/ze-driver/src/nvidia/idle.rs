//! Some calls of CUDA wait until the GPUs are idle, and a running kernel may be waiting for the thread that calls.
//! So a call that can be put off, a *job*, is made only when no GPU has work.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::cuda::{self, Handle};
use crate::error::lock;

static STREAMS: Mutex<BTreeSet<Handle>> = Mutex::new(BTreeSet::new());
/// The number of [`Submitting`], plus [`PAUSED`] during a job.
static SUBMITTERS: AtomicUsize = AtomicUsize::new(0);
const PAUSED: usize = 1 << 32;
/// Held during a job. No job waits for it, so a submitter that blocks holds up nobody.
static JOB: Mutex<()> = Mutex::new(());

pub fn watch(stream: Handle) {
    lock(&STREAMS).insert(stream);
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
        let others = SUBMITTERS.fetch_add(1, Acquire);
        if others >= PAUSED {
            drop(lock(&JOB));
        }
        Self { is_alone: others == 0 }
    }
}

impl Drop for Submitting {
    #[inline]
    fn drop(&mut self) {
        SUBMITTERS.fetch_sub(1, Release);
    }
}

/// Runs `job` if the GPUs are idle, and keeps them so meanwhile. Some GPU's context must be current.
pub fn if_idle<T>(job: impl FnOnce() -> T) -> Option<T> {
    let _job = JOB.try_lock().ok()?;
    SUBMITTERS.compare_exchange(0, PAUSED, Acquire, Relaxed).ok()?;
    let is_busy = lock(&STREAMS).iter().any(|&stream| status!(cuStreamQuery(stream)) == cuda::NOT_READY);
    let result = (!is_busy).then(job);
    SUBMITTERS.fetch_sub(PAUSED, Release);
    result
}

//! The threads that run host functions and release what finished work held.
//!
//! Any job may block for as long as it likes, so a job never waits for a thread: the pool grows instead, and shrinks
//! back to `HIPZE_HOST_THREADS` idle ones.

use std::cell::Cell;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::config::CONFIG;
use crate::error::warn_user;

type Job = Box<dyn FnOnce() + Send>;

struct State {
    jobs: VecDeque<Job>,
    /// The threads that are not running a job.
    free: usize,
    running: usize,
    /// One free thread is spinning on [`SUBMITTED`], and needs no waking.
    has_spinner: bool,
}

/// Innermost of all locks, and paired with condition variables, so it has no rank.
static STATE: Mutex<State> = Mutex::new(State { jobs: VecDeque::new(), free: 0, running: 0, has_spinner: false });
static HAS_JOB: Condvar = Condvar::new();
static DRAINED: Condvar = Condvar::new();

/// Counts jobs.
static SUBMITTED: AtomicUsize = AtomicUsize::new(0);

/// Jobs come in runs, and waking a thread takes longer than most of them. So one stays awake this long after a job.
const SPIN_TIME: Duration = Duration::from_micros(50);

thread_local! {
    static ON_POOL: Cell<bool> = const { Cell::new(false) };
    static HOST_CALL_QUEUE: Cell<Option<u64>> = const { Cell::new(None) };
}

/// Host functions are the program's code, and may expect a main thread's stack.
const STACK_BYTES: usize = 8 << 20;

pub fn spawn(job: impl FnOnce() + Send + 'static) {
    let mut state = STATE.lock();
    state.jobs.push_back(Box::new(job));
    SUBMITTED.fetch_add(1, Relaxed);
    if state.jobs.len() <= state.free {
        if state.jobs.len() > usize::from(state.has_spinner) {
            HAS_JOB.notify_one();
        }
        return;
    }
    match std::thread::Builder::new().name("hipze-host".into()).stack_size(STACK_BYTES).spawn(work) {
        Ok(_) => state.free += 1,
        Err(error) => warn_user(format_args!("host work is delayed, because no thread could be started: {error}")),
    }
}

fn work() {
    ON_POOL.set(true);
    let mut state = STATE.lock();
    loop {
        if let Some(job) = state.jobs.pop_front() {
            state.free -= 1;
            state.running += 1;
            // The panic hook has reported a panic. The counts must stay right.
            let _ = MutexGuard::unlocked(&mut state, || catch_unwind(AssertUnwindSafe(job)));
            state.free += 1;
            state.running -= 1;
            DRAINED.notify_all();
            if state.jobs.is_empty() && !std::mem::replace(&mut state.has_spinner, true) {
                let (seen, start) = (SUBMITTED.load(Relaxed), Instant::now());
                MutexGuard::unlocked(&mut state, || {
                    while SUBMITTED.load(Relaxed) == seen && start.elapsed() < SPIN_TIME {
                        std::thread::yield_now();
                    }
                });
                state.has_spinner = false;
            }
        } else if state.free > CONFIG.host_threads {
            state.free -= 1;
            return;
        } else {
            HAS_JOB.wait(&mut state);
        }
    }
}

/// Waits until the pool has nothing to do. A job may not call this.
pub fn drain() {
    crate::sync::assert_unlocked();
    let mut state = STATE.lock();
    DRAINED.wait_while(&mut state, |state| state.running != 0 || !state.jobs.is_empty());
}

pub fn is_pool_thread() -> bool {
    ON_POOL.get()
}

/// The ID of the queue whose host function this thread is running.
pub fn current_host_call_queue() -> Option<u64> {
    HOST_CALL_QUEUE.get()
}

pub fn run_host_call(queue: u64, function: impl FnOnce()) {
    HOST_CALL_QUEUE.set(Some(queue));
    function();
    HOST_CALL_QUEUE.set(None);
}

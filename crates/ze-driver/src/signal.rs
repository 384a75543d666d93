//! A number that threads and host queues can wait for.

use std::sync::atomic::Ordering::{Acquire, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::error::lock;

/// Going to sleep and being woken costs about this much, so a thread spins as long first.
const SPIN: Duration = Duration::from_micros(60);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Deadline {
    Now,
    At(Instant),
    Never,
}

impl Deadline {
    /// From a Level Zero timeout.
    pub fn after(nanoseconds: u64) -> Self {
        match nanoseconds {
            0 => Self::Now,
            u64::MAX => Self::Never,
            _ => Instant::now().checked_add(Duration::from_nanos(nanoseconds)).map_or(Self::Never, Self::At),
        }
    }

    fn remaining(self) -> Duration {
        match self {
            Self::Now => Duration::ZERO,
            Self::At(instant) => instant.saturating_duration_since(Instant::now()),
            Self::Never => Duration::MAX,
        }
    }
}

/// Tests `is_done` for a short while. It keeps yielding its core, as the awaited thread may need it.
pub fn spin(mut is_done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    loop {
        for _ in 0..32 {
            if is_done() {
                return true;
            }
            std::hint::spin_loop();
        }
        if start.elapsed() > SPIN {
            return false;
        }
        std::thread::yield_now();
    }
}

/// Polls for a change that wakes nobody. The sleeps grow with the time waited, and so add little to it.
pub fn poll(deadline: Deadline, mut is_done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !is_done() {
        let (waited, remaining) = (start.elapsed(), deadline.remaining());
        if remaining.is_zero() {
            return false;
        } else if waited < Duration::from_millis(2) {
            std::thread::yield_now();
        } else {
            std::thread::sleep((waited / 64).min(Duration::from_millis(2)).min(remaining));
        }
    }
    true
}

/// Something that waits for a [`Signal`] without a thread of its own.
pub trait Waiter: Send + Sync {
    /// Has another thread go on with its work.
    fn schedule(self: Arc<Self>);
    /// As [`Self::schedule`], for a caller that holds no lock, and so may do a little of that work itself.
    fn resume(self: Arc<Self>);
}

/// Has a cache line to itself, because threads spin on it.
#[derive(Default)]
#[repr(align(64))]
pub struct Signal {
    value: AtomicU64,
    /// Lets [`Self::set`] skip the lock. Waiters set it before they look at the value for the last time.
    is_watched: AtomicBool,
    waiters: Mutex<Waiters>,
    changed: Condvar,
}

#[derive(Default)]
struct Waiters {
    queues: Vec<(u64, Arc<dyn Waiter>)>,
    /// The least value that a sleeping thread waits for.
    sleepers: Option<u64>,
}

impl Signal {
    pub fn get(&self) -> u64 {
        self.value.load(Acquire)
    }

    #[inline]
    pub fn has_reached(&self, target: u64) -> bool {
        self.value.load(Acquire) >= target
    }

    #[inline]
    pub fn set(&self, value: u64) {
        self.set_and(value, Waiter::schedule);
    }

    /// Gives each host queue that was waiting for this value to `resume`.
    #[inline]
    pub fn set_and(&self, value: u64, resume: fn(Arc<dyn Waiter>)) {
        self.value.store(value, SeqCst);
        if self.is_watched.load(SeqCst) {
            self.wake(value, resume);
        }
    }

    fn wake(&self, value: u64, resume: fn(Arc<dyn Waiter>)) {
        let mut waiters = lock(&self.waiters);
        let ready: Vec<_> = waiters.queues.extract_if(.., |(target, _)| *target <= value).collect();
        let wakes_threads = waiters.sleepers.take_if(|least| *least <= value).is_some();
        self.is_watched.store(waiters.sleepers.is_some() || !waiters.queues.is_empty(), SeqCst);
        drop(waiters);
        if wakes_threads {
            self.changed.notify_all();
        }
        for (_, queue) in ready {
            resume(queue);
        }
    }

    /// Schedules `queue` once `target` is reached. If it has been already, does nothing and returns `false`.
    pub fn watch(&self, target: u64, queue: &Arc<impl Waiter + 'static>) -> bool {
        if self.has_reached(target) {
            return false;
        }
        let mut waiters = lock(&self.waiters);
        self.is_watched.store(true, SeqCst);
        let must_wait = self.value.load(SeqCst) < target;
        if must_wait {
            waiters.queues.push((target, queue.clone()));
        }
        must_wait
    }

    #[inline]
    pub fn wait(&self, target: u64, deadline: Deadline) -> bool {
        self.has_reached(target)
            || deadline != Deadline::Now && (spin(|| self.has_reached(target)) || self.sleep(target, deadline))
    }

    fn sleep(&self, target: u64, deadline: Deadline) -> bool {
        let mut waiters = lock(&self.waiters);
        loop {
            self.is_watched.store(true, SeqCst);
            if self.value.load(SeqCst) >= target {
                return true;
            }
            let remaining = deadline.remaining();
            if remaining.is_zero() {
                return false;
            }
            waiters.sleepers = Some(waiters.sleepers.map_or(target, |least| least.min(target)));
            waiters = self.changed.wait_timeout(waiters, remaining).unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

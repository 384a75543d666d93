//! The thread that prints what kernels write while the program is not waiting for it.
//!
//! A kernel cannot wake the host, so the thread polls: often while there is output, and ever more rarely without. It
//! parks once every queue is known to be idle, until the next launch.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering, fence};
use std::sync::{Arc, Weak};
use std::thread::{self, Thread};
use std::time::Duration;

use crate::error::{Error, Result};
use crate::queue::DeviceQueues;

const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(64);

pub struct OutputThread {
    thread: Thread,
    flags: Arc<Flags>,
}

#[derive(Default)]
struct Flags {
    is_asleep: AtomicBool,
    must_end: AtomicBool,
    /// The number of [`Awake`]s.
    holders: AtomicUsize,
}

/// Keeps the thread reading, though the queues seem idle.
pub struct Awake(Arc<Flags>);

impl Drop for Awake {
    fn drop(&mut self) {
        self.0.holders.fetch_sub(1, Ordering::Relaxed);
    }
}

impl OutputThread {
    /// `print` returns whether it found any output.
    pub fn start(queues: &Arc<DeviceQueues>, print: impl Fn() -> bool + Send + 'static) -> Result<Self> {
        let flags = Arc::new(Flags::default());
        let (queues, shared) = (Arc::downgrade(queues), flags.clone());
        match thread::Builder::new().name("hipze-printf".into()).spawn(move || poll(&shared, &queues, print)) {
            Ok(handle) => Ok(Self { thread: handle.thread().clone(), flags }),
            Err(error) => Err(Error::OutOfMemory.because(format_args!("cannot start the thread for printf: {error}"))),
        }
    }

    pub fn keep_awake(&self) -> Awake {
        self.flags.holders.fetch_add(1, Ordering::Relaxed);
        self.wake();
        Awake(self.flags.clone())
    }

    /// The caller has just submitted work.
    #[inline]
    pub fn wake(&self) {
        // With the fence in `poll`: either the thread sees that work, or this sees the thread asleep.
        fence(Ordering::SeqCst);
        if self.flags.is_asleep.load(Ordering::Relaxed) {
            self.thread.unpark();
        }
    }
}

impl Drop for OutputThread {
    fn drop(&mut self) {
        self.flags.must_end.store(true, Ordering::Release);
        self.thread.unpark();
    }
}

fn poll(flags: &Flags, queues: &Weak<DeviceQueues>, print: impl Fn() -> bool) {
    // This takes no queue's lock, whose holder may be in a driver that waits for the very kernel that needs room.
    let is_idle = || queues.upgrade().is_none_or(|all| all.open_queues().iter().all(|queue| queue.is_known_idle()));
    let mut pause = SHORTEST_PAUSE;
    while !flags.must_end.load(Ordering::Acquire) {
        if print() {
            pause = SHORTEST_PAUSE;
            continue;
        }
        flags.is_asleep.store(true, Ordering::Relaxed);
        fence(Ordering::SeqCst);
        if flags.holders.load(Ordering::Relaxed) == 0 && is_idle() {
            // The last kernel may have printed since the call above.
            print();
            thread::park();
        }
        flags.is_asleep.store(false, Ordering::Relaxed);
        thread::sleep(pause);
        pause = LONGEST_PAUSE.min(2 * pause);
    }
}

//! A GPU's engine, which runs the commands of all lists in the order of their appends. Where that would hang a real
//! one, the process ends with a message.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use super::migration;
use crate::error::{Error, Result};
use crate::op::Op;
use crate::signal::{Deadline, Signal};
use crate::threads;

/// An engine that ends no command for this long, while something waits for it, counts as hung.
const HANG_TIMEOUT: Duration = Duration::from_secs(15);

fn deadline() -> Deadline {
    Deadline::At(Instant::now() + HANG_TIMEOUT)
}

fn report_hang(cause: &str) -> ! {
    Error::invalid(format!("the GPU would hang: for {} s, {cause}", HANG_TIMEOUT.as_secs())).printed();
    // SAFETY: the call takes no pointer. Exit handlers would wait for the engine too, so none may run.
    unsafe { libc::_exit(1) }
}

/// Commands are known by their numbers in the host queue that acts as this engine.
pub struct Engine {
    /// The last command that has ended.
    progress: Arc<Signal>,
    submitted: AtomicU64,
    /// It is running a kernel, a copy or a fill.
    is_working: AtomicBool,
}

impl Engine {
    pub fn new(progress: Arc<Signal>) -> Arc<Self> {
        Arc::new(Self { progress, submitted: AtomicU64::new(0), is_working: AtomicBool::new(false) })
    }

    pub fn note_submitted(&self, number: u64) {
        self.submitted.store(number, Relaxed);
    }

    /// The last command that it has been given.
    pub fn submitted(&self) -> u64 {
        self.submitted.load(Relaxed)
    }

    /// Called before each command runs. [`Self::end`] must follow, whatever the result.
    pub fn begin(&self, op: &Op) -> Result {
        if !op.is_work() {
            return Ok(());
        }
        self.is_working.store(true, Relaxed);
        migration::begin(op)
    }

    pub fn end(&self) {
        if self.is_working.swap(false, Relaxed) {
            migration::end();
        }
    }

    /// Blocks the calling thread until the command `number` has ended, where Intel's driver would.
    pub fn block(&self, number: u64, cause: &str) {
        loop {
            let ended = self.progress.get();
            if self.progress.wait(number, deadline()) {
                return;
            }
            if self.progress.get() == ended {
                report_hang(cause);
            }
        }
    }

    /// Called when the engine stops at the command `number`, which waits for something that it has not been given.
    pub fn watch(self: &Arc<Self>, number: u64) {
        let engine = self.clone();
        threads::run_blocking(move || {
            while !engine.progress.wait(number, deadline()) {
                if engine.submitted() > number {
                    report_hang("its one engine has waited for the host or for a value, with other commands behind");
                }
            }
        });
    }
}

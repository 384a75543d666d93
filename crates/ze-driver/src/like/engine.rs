//! A GPU's engine, which runs the commands of all lists in the order of their appends. Where that would hang a real
//! one, the process ends with a message.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::error::Error;
use crate::lane::Lane;
use crate::signal::Deadline;
use crate::threads;

/// An engine that ends no command for this long, while something waits for it, counts as hung.
const PATIENCE: Duration = Duration::from_secs(15);

fn deadline() -> Deadline {
    Deadline::At(Instant::now() + PATIENCE)
}

fn report_hang(cause: &str) -> ! {
    Error::invalid(format!("the GPU would hang: for {} s, {cause}", PATIENCE.as_secs())).printed();
    // SAFETY: the call takes no pointer. Exit handlers would wait for the engine too, so none may run.
    unsafe { libc::_exit(1) }
}

/// Holds a call that is not meant to wait until the engine has ended the command `number`.
pub fn block(lane: &Lane, number: u64, cause: &str) {
    loop {
        let ended = lane.progress.get();
        if lane.progress.wait(number, deadline()) {
            return;
        }
        if lane.progress.get() == ended {
            report_hang(cause);
        }
    }
}

/// Called when the engine stops at the command `number`, which waits for something that it has not been given.
pub fn watch(lane: Arc<Lane>, number: u64) {
    threads::run_blocking(move || {
        while !lane.progress.wait(number, deadline()) {
            if lane.submitted() > number {
                report_hang("its one engine has waited for the host or for a value, with other commands behind");
            }
        }
    });
}

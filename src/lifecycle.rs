//! The start and the end of the process.
//!
//! Exit has two steps. An exit handler lets pending work and host functions finish, while the objects that they use
//! still exist; the runtime stays usable for static destructors. The library's finaliser, which runs after those,
//! tears the devices down. Calls after that get an error.

use std::sync::atomic::{AtomicU8, Ordering};

use crate::device::store;
use crate::error::{Error, Result};
use crate::host_pool;

const UNSTARTED: u8 = 0;
const RUNNING: u8 = 1;
const ENDED: u8 = 2;
/// In the child of a running process, where the driver's threads and ours are gone and their locks may be held.
const FORKED: u8 = 3;

static STATE: AtomicU8 = AtomicU8::new(UNSTARTED);

#[inline]
pub fn is_running() -> bool {
    STATE.load(Ordering::Acquire) == RUNNING
}

/// Whether a call may touch the runtime's state.
#[inline]
pub fn check() -> Result {
    match STATE.load(Ordering::Acquire) {
        UNSTARTED | RUNNING => Ok(()),
        ENDED => Err(Error::Deinitialized),
        _ => Err(Error::NotInitialized),
    }
}

/// Called once, after the drivers have started, so that our exit handler runs before theirs.
pub fn start() {
    STATE.store(RUNNING, Ordering::Release);
    // SAFETY: the library is never unmapped, so the handlers stay callable.
    unsafe {
        libc::atexit(on_exit);
        libc::pthread_atfork(None, None, Some(in_child));
    }
}

/// A host function that calls `exit` cannot wait for its own stream.
pub fn may_wait_at_exit() -> bool {
    is_running() && !host_pool::is_pool_thread()
}

extern "C" fn in_child() {
    STATE.store(FORKED, Ordering::Release);
}

extern "C" fn on_exit() {
    if may_wait_at_exit() {
        let _ = std::panic::catch_unwind(|| {
            store::sessions().iter().for_each(|session| _ = session.synchronize());
        });
    }
}

#[used]
#[unsafe(link_section = ".fini_array")]
static FINALIZER: extern "C" fn() = finalize;

extern "C" fn finalize() {
    if may_wait_at_exit() {
        let _ = std::panic::catch_unwind(|| {
            // Host functions that are still to run may call the runtime.
            on_exit();
            STATE.store(ENDED, Ordering::Release);
            store::exposed().iter().for_each(|device| device.tear_down(true));
            host_pool::drain();
        });
    }
}

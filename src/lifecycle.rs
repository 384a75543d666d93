//! The start and the end of the process.
//!
//! Drivers and layers destroy their state in exit handlers, so the devices are torn down in one that runs before
//! theirs. Destructors of objects that were made before the first HIP call run later still, and get an error.

use std::sync::atomic::{AtomicU8, Ordering};

use crate::device::store;
use crate::error::{Error, Result};
use crate::{graph, host_pool};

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

extern "C" fn in_child() {
    STATE.store(FORKED, Ordering::Release);
}

extern "C" fn on_exit() {
    if !is_running() {
        return;
    }
    if host_pool::is_pool_thread() {
        // A host function has called `exit`, and its stream will never drain.
        return STATE.store(ENDED, Ordering::Release);
    }
    let _ = std::panic::catch_unwind(|| {
        // Host functions that are still to run may call the runtime.
        store::sessions().iter().for_each(|session| _ = session.synchronize());
        STATE.store(ENDED, Ordering::Release);
        store::exposed().iter().for_each(|device| device.tear_down(true));
        graph::forget_all();
        host_pool::drain();
    });
}

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = ask_for_fp64_emulation;

/// Intel's driver emulates fp64 on GPUs without it only if the environment says so when it starts.
extern "C" fn ask_for_fp64_emulation() {
    unsafe extern "C" {
        static __libc_single_threaded: u8;
    }
    // SAFETY: the C library keeps that flag. With no other thread, nothing reads the environment meanwhile.
    unsafe {
        if __libc_single_threaded != 0 {
            libc::setenv(c"NEO_FP64_EMULATION".as_ptr(), c"1".as_ptr(), 0);
        }
    }
}

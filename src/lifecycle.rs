//! Whether the runtime may be used: the process may be exiting, or be a forked child.

use std::sync::atomic::{AtomicU8, Ordering};

use crate::error::{Error, Result};
use crate::sync::Mutex;

const UNSTARTED: u8 = 0;
const RUNNING: u8 = 1;
const ENDED: u8 = 2;
/// In the child of a running process, where the driver's threads and ours are gone and their locks may be held.
const FORKED: u8 = 3;

static STATE: AtomicU8 = AtomicU8::new(UNSTARTED);
static EXIT_HOOKS: Mutex<Vec<fn()>> = Mutex::leaf(Vec::new());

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
pub fn start(on_exit: extern "C" fn()) {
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

/// Makes later calls fail with `hipErrorDeinitialized`.
pub fn end() {
    STATE.store(ENDED, Ordering::Release);
}

/// For objects that belong to no device. `release` runs at exit, after the devices are torn down.
pub fn add_exit_hook(release: fn()) {
    EXIT_HOOKS.lock().push(release);
}

pub fn run_exit_hooks() {
    let hooks = std::mem::take(&mut *EXIT_HOOKS.lock());
    hooks.into_iter().for_each(|release| release());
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

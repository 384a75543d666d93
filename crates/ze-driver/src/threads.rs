//! The driver's own threads.

use std::collections::VecDeque;
use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use level_zero_sys::*;

use crate::error::{Error, Result, lock};

/// Starts a detached thread that takes none of the program's signals.
///
/// `std::thread` will not do: its threads register destructors, which takes the dynamic linker's lock, and a library
/// that waits for a kernel in its constructor holds that lock.
pub fn spawn(name: &CStr, stack_bytes: usize, main: fn()) -> Result {
    extern "C" fn start(main: *mut c_void) -> *mut c_void {
        // SAFETY: `spawn` passes a `fn()`.
        unsafe { std::mem::transmute::<*mut c_void, fn()>(main)() };
        std::ptr::null_mut()
    }

    // SAFETY: each structure is initialised by its own function before its use, and the thread is still joinable
    // when it is named.
    let status = unsafe {
        let (mut blocked, mut previous) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        libc::sigfillset(blocked.as_mut_ptr());
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP, libc::SIGPROF] {
            libc::sigdelset(blocked.as_mut_ptr(), signal);
        }
        let mut attributes = MaybeUninit::uninit();
        libc::pthread_attr_init(attributes.as_mut_ptr());
        libc::pthread_attr_setstacksize(attributes.as_mut_ptr(), stack_bytes);
        libc::pthread_sigmask(libc::SIG_SETMASK, blocked.as_ptr(), previous.as_mut_ptr());
        let mut thread = 0;
        let status = libc::pthread_create(&mut thread, attributes.as_ptr(), start, main as *mut c_void);
        libc::pthread_sigmask(libc::SIG_SETMASK, previous.as_ptr(), std::ptr::null_mut());
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        if status == 0 {
            libc::pthread_setname_np(thread, name.as_ptr());
            libc::pthread_detach(thread);
        }
        status
    };
    if status == 0 {
        return Ok(());
    }
    let cause = std::io::Error::from_raw_os_error(status);
    Err(Error::new(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, format!("cannot start a thread: {cause}")))
}

/// The program's host functions run on it.
const HELPER_STACK_BYTES: usize = 8 << 20;

struct Helpers {
    jobs: VecDeque<Box<dyn FnOnce() + Send>>,
    spinning: usize,
    sleeping: usize,
}

static HELPERS: Mutex<Helpers> = Mutex::new(Helpers { jobs: VecDeque::new(), spinning: 0, sleeping: 0 });
/// Lets an idle helper spin without the lock.
static HAS_JOBS: AtomicBool = AtomicBool::new(false);
static JOB_ADDED: Condvar = Condvar::new();

/// Runs a job that may block for any time, on a thread that has no other job meanwhile.
pub fn run_blocking(job: impl FnOnce() + Send + 'static) {
    let mut helpers = lock(&HELPERS);
    helpers.jobs.push_back(Box::new(job));
    let unattended = helpers.jobs.len().saturating_sub(helpers.spinning);
    let has_sleeper = unattended <= helpers.sleeping;
    drop(helpers);
    HAS_JOBS.store(true, Relaxed);
    if unattended == 0 {
        return;
    }
    if has_sleeper {
        JOB_ADDED.notify_one();
    } else if let Err(error) = spawn(c"hipze-ze-host", HELPER_STACK_BYTES, serve) {
        // The job stays queued for the next thread that comes free.
        error.printed();
    }
}

fn serve() {
    let mut helpers = lock(&HELPERS);
    loop {
        while let Some(job) = helpers.jobs.pop_front() {
            drop(helpers);
            job();
            helpers = lock(&HELPERS);
        }
        HAS_JOBS.store(false, Relaxed);
        helpers.spinning += 1;
        drop(helpers);
        crate::signal::spin(|| HAS_JOBS.load(Relaxed));
        helpers = lock(&HELPERS);
        helpers.spinning -= 1;

        helpers.sleeping += 1;
        let waited = JOB_ADDED.wait_timeout_while(helpers, Duration::from_secs(2), |helpers| helpers.jobs.is_empty());
        helpers = waited.unwrap_or_else(PoisonError::into_inner).0;
        helpers.sleeping -= 1;
        if helpers.jobs.is_empty() {
            return;
        }
    }
}

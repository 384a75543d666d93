//! What outlasts a call: the thread's last error, and whether the process is a forked child.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use level_zero_sys::*;

use crate::error::Error;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// A forked child has none of the driver's threads, and its locks may be held for ever.
static IS_FORKED_CHILD: AtomicBool = AtomicBool::new(false);

pub fn refuse_calls_after_fork() {
    extern "C" fn in_child() {
        IS_FORKED_CHILD.store(true, Relaxed);
    }
    // SAFETY: the handler only stores a flag, and this library is never unloaded.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
}

#[inline]
pub fn is_forked_child() -> bool {
    IS_FORKED_CHILD.load(Relaxed)
}

/// Valid until this thread's next failing call.
pub fn last_error() -> *const c_char {
    LAST_ERROR.try_with(|text| text.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Makes this the last error, and returns its code.
#[cold]
pub fn remember(name: &str, error: &Error) -> ze_result_t {
    let text = CString::new(format!("{name}: {}", error.message.replace('\0', " "))).unwrap_or_default();
    let _ = LAST_ERROR.try_with(|last| last.replace(text));
    error.code
}

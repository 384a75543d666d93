//! Strict mode, which holds a caller to the specification and to the rules of Intel's driver.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};

use level_zero_sys::*;

use crate::config::config;
use crate::error::{Error, Result, lock};

/// In strict mode, refuses a call that this driver could serve but Intel's or the specification forbids.
#[inline]
pub fn rule(holds: impl FnOnce() -> bool, code: ze_result_t, message: &'static str) -> Result {
    if !config().strict || holds() { Ok(()) } else { Err(violation(code, message)) }
}

#[cold]
fn violation(code: ze_result_t, message: &str) -> Error {
    crate::counters::VIOLATIONS.fetch_add(1, Relaxed);
    Error::new(code, format!("strict mode: {message}")).printed()
}

/// Locks an object that the specification leaves to the caller to guard, so that strict mode can see a race.
#[inline]
pub fn lock_unshared<'a, T>(mutex: &'a Mutex<T>, message: &'static str) -> Result<MutexGuard<'a, T>> {
    if let Ok(guard) = mutex.try_lock() {
        return Ok(guard);
    }
    rule(|| false, ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, message)?;
    Ok(lock(mutex))
}

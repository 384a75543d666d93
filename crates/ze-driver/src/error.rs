//! Errors, broken rules and device faults.

use std::borrow::Cow;
use std::io::Write;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use level_zero_sys::*;

use crate::config::config;

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub struct Error {
    pub code: ze_result_t,
    pub message: Cow<'static, str>,
}

impl Error {
    pub const NOT_READY: Self = Self { code: ZE_RESULT_NOT_READY, message: Cow::Borrowed("") };

    pub fn new(code: ze_result_t, message: impl Into<Cow<'static, str>>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn invalid(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ZE_RESULT_ERROR_INVALID_ARGUMENT, message)
    }

    /// The failure of the system call just made.
    pub fn from_os(code: ze_result_t, what: &str) -> Self {
        Self::new(code, format!("{what}: {}", std::io::Error::last_os_error()))
    }

    /// Also tells the user, for causes that a result code would hide.
    pub fn printed(self) -> Self {
        let _ = std::io::stderr().write_all(format!("hipze driver: {}\n", self.message).as_bytes());
        self
    }
}

#[inline]
pub fn ensure(holds: bool, code: ze_result_t, message: &'static str) -> Result {
    if holds { Ok(()) } else { Err(Error::new(code, message)) }
}

/// In strict mode, refuses a call that this driver could serve but Intel's or the specification forbids.
#[inline]
pub fn rule(holds: impl FnOnce() -> bool, code: ze_result_t, message: &'static str) -> Result {
    if !config().strict || holds() { Ok(()) } else { Err(violation(code, message)) }
}

#[cold]
pub fn violation(code: ze_result_t, message: &str) -> Error {
    crate::counters::VIOLATIONS.fetch_add(1, Relaxed);
    Error::new(code, format!("strict mode: {message}")).printed()
}

/// Locks without regard to poison: a panic has been reported as an error already.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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

#[derive(Clone, Debug)]
pub struct Fault {
    pub cause: zex_hipze_fault_cause_t,
    pub address: u64,
    pub description: String,
}

/// A context's first fault.
#[derive(Default)]
pub struct Health(OnceLock<Fault>);

impl Health {
    pub fn report(&self, fault: Fault) {
        let _ = self.0.set(fault);
    }

    #[inline]
    pub fn fault(&self) -> Option<&Fault> {
        self.0.get()
    }

    #[inline]
    pub fn check(&self) -> Result {
        self.fault().map_or(Ok(()), |fault| Err(Error::new(ZE_RESULT_ERROR_DEVICE_LOST, fault.description.clone())))
    }
}

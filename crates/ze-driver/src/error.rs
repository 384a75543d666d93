//! Errors and device faults.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Write;

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use level_zero_sys::*;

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

    /// Also prints the message, for causes that a result code would hide.
    pub fn printed(self) -> Self {
        let _ = std::io::stderr().write_all(format!("hipze driver: {}\n", self.message).as_bytes());
        self
    }
}

#[inline]
pub fn ensure(holds: bool, code: ze_result_t, message: &'static str) -> Result {
    if holds { Ok(()) } else { Err(Error::new(code, message)) }
}

/// Locks without regard to poison: a panic has been reported as an error already.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub cause: zex_hipze_fault_cause_t,
    pub address: u64,
    pub description: String,
}

/// What keeps a context's work from going on as it was submitted.
#[derive(Default)]
pub struct Health {
    first_fault: OnceLock<Fault>,
    /// How often the program has ended the waits for values, by the index of their device.
    value_wait_ends: Mutex<HashMap<usize, u64>>,
}

impl Health {
    pub fn end_value_waits(&self, device: usize) {
        *lock(&self.value_wait_ends).entry(device).or_default() += 1;
    }

    pub fn value_wait_ends(&self, device: usize) -> u64 {
        lock(&self.value_wait_ends).get(&device).copied().unwrap_or_default()
    }

    pub fn report(&self, fault: Fault) {
        let _ = self.first_fault.set(fault);
    }

    #[inline]
    pub fn fault(&self) -> Option<&Fault> {
        self.first_fault.get()
    }

    #[inline]
    pub fn check(&self) -> Result {
        self.fault().map_or(Ok(()), |fault| Err(Error::new(ZE_RESULT_ERROR_DEVICE_LOST, fault.description.clone())))
    }
}

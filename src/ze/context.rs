//! Contexts, and the fault that ends one.

use std::collections::BTreeSet;
use std::ptr::null_mut;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use level_zero_sys::*;

use super::{Device, Driver, Handle, call, translate};
use crate::error::{Error, Result};
use crate::sync::Mutex;

/// What the program has done that may explain a fault. It is printed after one.
pub static FAULT_HINT: OnceLock<&str> = OnceLock::new();

/// Each object made in a context holds it, so it is destroyed last.
pub struct Context {
    pub driver: &'static Driver,
    pub handle: Handle<_ze_context_handle_t>,
    is_ours: bool,
    fault: OnceLock<Error>,
    /// The driver's IDs of the allocations that have been named for other processes.
    pub(super) exported: Mutex<BTreeSet<u64>>,
}

impl Context {
    /// A context for all devices of the driver.
    pub fn new(driver: &'static Driver) -> Result<Arc<Self>> {
        let mut handle = null_mut();
        // SAFETY: the driver is valid.
        unsafe { call!(driver, zeContextCreate(driver.handle.0, &Default::default(), &mut handle)) }?;
        Ok(Self::wrap(driver, handle, true))
    }

    /// Uses a context of `driver` that the program made and keeps alive.
    pub fn adopt(driver: &'static Driver, handle: usize) -> Arc<Self> {
        Self::wrap(driver, handle as _, false)
    }

    fn wrap(driver: &'static Driver, handle: ze_context_handle_t, is_ours: bool) -> Arc<Self> {
        let exported = Mutex::leaf(BTreeSet::new());
        Arc::new(Self { driver, handle: Handle(handle), is_ours, fault: OnceLock::new(), exported })
    }

    /// The error that made this context unusable, once some call has reported it.
    #[inline]
    pub fn fault(&self) -> Option<Error> {
        self.fault.get().copied()
    }

    /// Asks the driver whether the context is lost, for [`Self::fault`].
    pub fn poll_fault(&self) {
        // SAFETY: the context is valid.
        let _ = unsafe { call!(self, zeContextGetStatus(self.handle.0)) };
    }

    /// Lets a device's lists that wait for a value in the driver go on, if it has a way to.
    pub fn end_value_waits(&self, device: &Device) {
        // SAFETY: both handles are valid.
        unsafe { self.driver.functions.zexHipzeContextEndValueWaits(self.handle.0, device.handle.0) };
    }

    #[inline]
    pub(super) fn api(&self) -> &Api {
        self.driver.api()
    }

    #[cold]
    pub(super) fn error(&self, function: &str, result: ze_result_t) -> Error {
        match translate(function, result) {
            Error::LaunchFailure => *self.fault.get_or_init(|| {
                let error = self.diagnose();
                FAULT_HINT.get().map_or(error, |hint| error.because(hint))
            }),
            error => error,
        }
    }

    pub(super) fn check(&self, function: &str, result: ze_result_t) -> Result {
        if result == ZE_RESULT_SUCCESS { Ok(()) } else { Err(self.error(function, result)) }
    }

    /// Retries `call` for about a second while the driver is out of memory, and then marks the context as lost.
    ///
    /// Waits and signals need this: after a failed one, running work would count as ended, or would never end.
    #[inline]
    pub(super) fn retry_if_out_of_memory(&self, call: impl Fn() -> Result) -> Result {
        for milliseconds in (0..10).map(|round| 1 << round) {
            match call() {
                Err(Error::OutOfMemory) => std::thread::sleep(Duration::from_millis(milliseconds)),
                result => return result,
            }
        }
        Err(*self.fault.get_or_init(|| Error::LaunchFailure.because("the driver has too little memory to go on")))
    }

    /// Marks the context as lost, because the driver refused a command whose HIP call has long returned.
    #[cold]
    pub(super) fn fail_from_backlog(&self, error: Error) {
        let cause = || format!("the driver refused a command that had waited for the host ({error:?})");
        self.fault.get_or_init(|| Error::LaunchFailure.because(cause()));
    }

    fn diagnose(&self) -> Error {
        let mut fault = zex_hipze_fault_t::default();
        // SAFETY: the context is valid. After a failure the cause stays "none".
        unsafe { self.driver.functions.zexHipzeContextGetFault(self.handle.0, &mut fault) };
        let error = match fault.cause {
            ZEX_HIPZE_FAULT_NONE => return Error::LaunchFailure.because("the driver reports that the device is lost"),
            ZEX_HIPZE_FAULT_ILLEGAL_ADDRESS | ZEX_HIPZE_FAULT_MISALIGNED_ADDRESS => Error::IllegalAddress,
            ZEX_HIPZE_FAULT_TIMEOUT => Error::LaunchTimeOut,
            ZEX_HIPZE_FAULT_UNCORRECTABLE_MEMORY => Error::ECCNotCorrectable,
            _ => Error::LaunchFailure,
        };
        error.because(name_text(&fault.description))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if self.is_ours {
            // SAFETY: nothing made in the context is left.
            let _ = unsafe { call!(self.driver, zeContextDestroy(self.handle.0)) };
        }
    }
}

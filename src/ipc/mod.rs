//! What processes share beside memory itself, which is the driver's job: events, sizes, and the identity of a pool.

pub mod event;
mod name;
pub mod pool;
pub mod sizes;

use std::ffi::CStr;
use std::fs::File;
use std::os::fd::{BorrowedFd, OwnedFd};

use crate::error::{Error, Result, valid};

fn memory_file(name: &CStr) -> Result<File> {
    hipze_system::pages::memory_file(name).map_err(system_error)
}

pub fn system_error(cause: std::io::Error) -> Error {
    Error::OperatingSystem.because(format_args!("cannot share with another process: {cause}"))
}

/// Our own copy of a file descriptor that stays someone else's.
pub fn duplicate(descriptor: i32) -> Result<OwnedFd> {
    // SAFETY: this only asks whether the descriptor is open.
    valid(unsafe { libc::fcntl(descriptor, libc::F_GETFD) } >= 0)?;
    // SAFETY: it is, and its owner keeps it so during the call.
    unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned().map_err(system_error)
}

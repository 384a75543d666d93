//! Owning wrappers over Level Zero's handles. The difference between driver generations ends here.
//!
//! This layer does not validate. Addresses are plain numbers that the layers above have checked as far as they can;
//! beyond that they rest on the program's word, as in C.

mod backlog;
mod context;
mod device;
mod driver;
mod engine;
mod event;
mod list;
mod memory;
mod module;
mod track;

pub use context::{Context, FAULT_HINT};
pub use device::Device;
pub use driver::Driver;
pub use event::{EventPools, HostSignal, Marker};
use level_zero_sys::*;
pub use list::{Advice, Condition, List, ListWaiter, Priority, Rows};
pub use memory::{ALIGNMENT, Memory, Physical, Reservation};
pub use module::{Kernel, Limits, Program};
pub use track::collect_times;

use crate::error::{Error, Result};

/// The timeout that never ends.
pub const FOREVER: u64 = u64::MAX;

/// A Level Zero handle. Drivers do not tie handles to threads.
#[derive(Debug, PartialEq, Eq)]
pub struct Handle<T>(pub *mut T);

// SAFETY: any thread may use a handle. Where calls may not overlap, the wrapper asks for `&mut self`.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<T> {}

/// Calls a function of `$owner`'s driver, and turns its result into ours. The call site vouches for the arguments.
macro_rules! call {
    ($owner:expr, $function:ident($($argument:expr),* $(,)?)) => {
        match $owner.api().$function($($argument),*) {
            level_zero_sys::ZE_RESULT_SUCCESS => Ok(()),
            failure => Err($owner.error(stringify!($function), failure)),
        }
    };
}
use call;

#[cold]
fn translate(function: &str, result: ze_result_t) -> Error {
    let error = match result {
        ZE_RESULT_NOT_READY => return Error::NotReady,
        ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
        | ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
        | ZE_RESULT_ERROR_UNSUPPORTED_SIZE => Error::OutOfMemory,
        ZE_RESULT_ERROR_DEVICE_LOST | ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET => Error::LaunchFailure,
        ZE_RESULT_ERROR_UNINITIALIZED => Error::Deinitialized,
        ZE_RESULT_ERROR_UNSUPPORTED_FEATURE | ZE_RESULT_ERROR_UNSUPPORTED_VERSION => Error::NotSupported,
        ZE_RESULT_ERROR_MODULE_BUILD_FAILURE
        | ZE_RESULT_ERROR_MODULE_LINK_FAILURE
        | ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED
        | ZE_RESULT_ERROR_INVALID_KERNEL_NAME => Error::InvalidImage,
        ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION | ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION => {
            Error::InvalidConfiguration
        }
        ZE_RESULT_ERROR_INVALID_ARGUMENT
        | ZE_RESULT_ERROR_INVALID_SIZE
        | ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT
        | ZE_RESULT_ERROR_ADDRESS_NOT_FOUND
        | ZE_RESULT_ERROR_OVERLAPPING_REGIONS => Error::InvalidValue,
        _ => return Error::RuntimeOther.because(format_args!("{function} failed with {}", result_name(result))),
    };
    log::warn!("{function} failed with {}", result_name(result));
    error
}

/// Turns "not ready" into `false`.
fn is_ready(result: Result) -> Result<bool> {
    match result {
        Err(Error::NotReady) => Ok(false),
        result => result.map(|()| true),
    }
}

/// Runs a query that first counts its items and then fills them in.
fn enumerate<T: Clone>(blank: T, mut query: impl FnMut(*mut u32, *mut T) -> Result) -> Result<Vec<T>> {
    let mut count = 0;
    query(&mut count, std::ptr::null_mut())?;
    let mut items = vec![blank; count as usize];
    if count != 0 {
        query(&mut count, items.as_mut_ptr())?;
    }
    items.truncate(count as usize);
    Ok(items)
}

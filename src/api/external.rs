//! External semaphores. None can be imported, but null arguments get their own error, as on AMD.

use std::sync::Once;

use super::prelude::*;
use crate::error::warn_user;

macro_rules! refused {
    ($($name:ident)*) => {$(entry! {
        fn $name(semaphores: usize, parameters: usize) -> Result {
            static WARNED: Once = Once::new();
            valid(semaphores != 0 && parameters != 0)?;
            WARNED.call_once(|| warn_user(format_args!("{} is not supported", &stringify!($name)["refused_".len()..])));
            Err(Error::NotSupported)
        }
    })*};
}

refused! { refused_hipSignalExternalSemaphoresAsync refused_hipWaitExternalSemaphoresAsync }

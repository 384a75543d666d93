//! External semaphores. None can be imported, but bad arguments are told apart from that, as on AMD.

use std::sync::Once;

use super::prelude::*;
use crate::error::tell;

macro_rules! refused {
    ($($name:ident)*) => {$(entry! {
        fn $name(semaphores: usize, parameters: usize) -> Result {
            static TOLD: Once = Once::new();
            valid(semaphores != 0 && parameters != 0)?;
            TOLD.call_once(|| tell(format_args!("{} is not supported", &stringify!($name)["refused_".len()..])));
            Err(Error::NotSupported)
        }
    })*};
}

refused! { refused_hipSignalExternalSemaphoresAsync refused_hipWaitExternalSemaphoresAsync }

//! The Level Zero functions, a file per chapter. They check everything, so that the backends need not.

#![allow(non_snake_case, clippy::too_many_arguments)]

mod append;
mod context;
mod device;
mod driver;
mod events;
mod kernel;
mod list;
mod memory;
mod module;
mod queue;
mod virtual_memory;

pub use self::{append::*, context::*, device::*, driver::*, events::*, kernel::*, list::*};
pub use self::{memory::*, module::*, queue::*, virtual_memory::*};

/// What every chapter uses.
mod prelude {
    pub use std::sync::{Arc, Mutex};

    pub use level_zero_sys::*;

    pub use crate::boundary::{Array, Chain, Chained};
    pub use crate::config::config;
    pub use crate::error::{Error, Result, ensure, lock};
    pub(crate) use crate::handle::object;
    pub use crate::handle::{Hold, Ref, Uses, handle_of, publish};
    pub use crate::signal::Deadline;
    pub use crate::strict::{lock_unshared, rule};
}

//! The C entry points, a file for each chapter of HIP.
//!
//! Each is declared once, as a safe function that returns a `Result`, and exported as `hipze_<name>`. The library of
//! each soname jumps there from HIP's name, or to `hipze_v5_<name>` or `hipze_v7_<name>` where its ABI differs.
//! `exports.txt` lists every name with its symbol version; those that are not declared here lead to [`refuse`], or
//! to `hipze_refused_<name>` where that checks the arguments first.

#![allow(clippy::too_many_arguments)]

/// Exports a function that returns a `hipError_t`.
macro_rules! entry {
    ($(#[$meta:meta])* $visibility:vis fn $name:ident($($argument:ident: $type:ty),* $(,)?) -> Result $body:block) => {
        $(#[$meta])*
        #[inline]
        $visibility fn $name($($argument: $type),*) -> $crate::error::Result $body

        const _: () = {
            #[unsafe(export_name = concat!("hipze_", stringify!($name)))]
            unsafe extern "C" fn export($($argument: $type),*) -> i32 {
                const NAME: &str = stringify!($name);
                $crate::api::boundary::call(NAME, log_call!(NAME, $($argument),*), || $name($($argument),*))
            }
        };
    };
}

/// As `entry`, and also exports the `_spt` form.
macro_rules! entry_with_spt {
    ($(#[$meta:meta])* $visibility:vis fn $name:ident($($argument:ident: $type:ty),* $(,)?) -> Result $body:block) => {
        entry! { $(#[$meta])* $visibility fn $name($($argument: $type),*) -> Result $body }

        const _: () = {
            #[unsafe(export_name = concat!("hipze_", stringify!($name), "_spt"))]
            unsafe extern "C" fn export($($argument: $type),*) -> i32 {
                const NAME: &str = concat!(stringify!($name), "_spt");
                $crate::api::boundary::call_per_thread(NAME, log_call!(NAME, $($argument),*), || $name($($argument),*))
            }
        };
    };
}

/// Exports a function that returns a value of its own, and leaves the last error alone. After a panic it returns the
/// type's default.
macro_rules! plain_entry {
    ($(#[$meta:meta])* fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block) => {
        $(#[$meta])*
        fn $name($($argument: $type),*) $(-> $result)? $body

        const _: () = {
            #[unsafe(export_name = concat!("hipze_", stringify!($name)))]
            unsafe extern "C" fn export($($argument: $type),*) $(-> $result)? {
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| $name($($argument),*))).unwrap_or_default()
            }
        };
    };
}

/// Logs the start of a call, if the log or a trace is on. It borrows copies, so that otherwise the arguments can stay
/// in registers.
macro_rules! log_call {
    ($name:expr, $($argument:ident),*) => {
        $crate::api::logging::is_enabled()
            .then(|| $crate::api::logging::LoggedCall::new($name, &[$((stringify!($argument), &{ $argument })),*]))
    };
}

mod advice;
mod array;
mod boundary;
mod capture;
mod companions;
mod context;
mod copy;
mod copy_batches;
mod device;
mod error;
mod event;
mod external;
mod fill;
mod graph;
mod graph_copies;
mod graph_exec;
mod graph_nodes;
mod interop;
mod ipc;
mod launch;
mod library;
mod link;
mod logging;
mod lookup;
mod memory;
mod module;
mod multi_device;
mod occupancy;
mod peer;
mod pitched;
mod pointer;
mod pool;
mod properties;
mod registration;
mod stream;
mod texture;
mod texture_reference;
mod user_object;
mod values;
mod virtual_memory;

pub use boundary::refuse;

/// What every chapter needs.
mod prelude {
    pub use macro_rules_attribute::apply;

    pub use super::boundary::{In, Out, Remap, Text};
    pub use crate::abi::*;
    pub use crate::device::{Device, store};
    pub use crate::error::{Error, Result, ensure, valid};
    pub use crate::graph::enqueue;
    pub use crate::operation::Operation;
    pub use crate::stream::Stream;
}

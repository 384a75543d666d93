//! The C entry points, a file for each chapter of HIP.
//!
//! Each is declared once, as a safe function that returns a `Result`, and exported as `hipze_<name>`. The library of
//! each soname jumps there from HIP's name, or to `hipze_v5_<name>` or `hipze_v7_<name>` where its ABI differs.
//! `exports.txt` lists every name with its symbol version; those that are not declared here lead to [`refuse`].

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
                $crate::api::boundary::call(stringify!($name), || $name($($argument),*))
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
                $crate::api::boundary::call_per_thread(concat!(stringify!($name), "_spt"), || $name($($argument),*))
            }
        };
    };
}

/// Exports a function that returns a value of its own, and leaves the last error alone. After a panic it gives the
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

mod advice;
mod array;
mod boundary;
mod capture;
mod context;
mod copy;
mod device;
mod error;
mod event;
mod fill;
mod graph;
mod graph_copies;
mod graph_exec;
mod graph_nodes;
mod interop;
mod launch;
mod lookup;
mod memory;
mod module;
mod occupancy;
mod peer;
mod pitched;
mod pointer;
mod pool;
mod registration;
mod stream;
mod texture;
mod texture_reference;
mod user_object;
mod virtual_memory;

pub use boundary::refuse;

/// What every chapter needs.
mod prelude {
    pub use macro_rules_attribute::apply;

    pub use super::boundary::{In, Out, Remap, Text};
    pub use crate::abi::*;
    pub use crate::device::{Device, store};
    pub use crate::error::{Error, Result, ensure, valid};
    pub use crate::stream::Stream;
}

//! The HIP runtime on Level Zero. Each `libamdhip64` soname is a thin library that jumps into this one.
//!
//! The modules form layers, and each imports only those below it. `tests/layers.rs` checks that.
//!
//! ```text
//! api -> graph -> operation -> event, stream, module, memory -> device -> queue -> ze
//! ```

// HIP's functions, types and constants keep their C names.
#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

pub mod abi;
pub mod api;
mod config;
mod device;
mod error;
mod event;
mod graph;
mod handle;
mod hip5;
mod host_pool;
mod ipc;
mod lifecycle;
mod memory;
mod module;
mod operation;
mod queue;
mod soname;
mod stream;
mod sync;
mod texture;
mod thread;
mod trace;
mod type_map;
mod ze;

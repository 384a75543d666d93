//! The HIP runtime on Level Zero. Each `libamdhip64` soname is a thin library that jumps into this one.
//!
//! [`api`] is the C boundary. Nothing else imports it.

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
mod host_pool;
mod ipc;
mod lifecycle;
mod memory;
mod module;
mod queue;
mod soname;
mod stream;
mod sync;
mod texture;
mod thread;
mod trace;
mod ze;

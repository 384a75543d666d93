//! The bundled Level Zero driver. It knows nothing of HIP; `docs/driver.md` is its manual.
//!
//! A call enters through [`exports`], has its arguments converted by [`boundary`] and checked in [`api`], and becomes
//! a command that a [`submitter`] puts in a [`host_queue`]. All ordering happens there. The devices, [`cpu`] and
//! [`nvidia`], only run commands that are ready, behind the traits of [`backend`].
//!
//! `tests/layers.rs` of the runtime lists these modules from the top down, and checks that none imports one above it.

mod api;
mod backend;
mod boundary;
mod call_state;
mod command;
mod config;
mod counters;
mod cpu;
mod error;
mod event;
mod exports;
mod handle;
mod host_queue;
mod inject;
mod like;
mod mark;
mod memory;
mod nvidia;
mod op;
mod pages;
mod signal;
mod spirv;
mod strict;
mod submitter;
mod threads;

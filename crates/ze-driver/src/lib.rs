//! The bundled Level Zero driver. It knows nothing of HIP; `docs/driver.md` is its manual.
//!
//! A call enters through [`exports`], has its arguments converted by [`boundary`] and checked in [`api`], and becomes
//! a command on a [`lane`]. All ordering happens there. The devices, [`cpu`] and [`nvidia`], only run commands whose
//! turn has come, behind the traits of [`backend`].

mod api;
mod backend;
mod boundary;
mod command;
mod config;
mod counters;
mod cpu;
mod error;
mod event;
mod exports;
mod handle;
mod inject;
mod lane;
mod like;
mod nvidia;
mod pages;
mod signal;
mod spirv;
mod submitter;
mod threads;

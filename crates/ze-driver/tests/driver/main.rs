//! Tests of the driver through its C interface. They run on its first device, which is a GPU where there is one.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each block is a Level Zero call on the test's own objects")]

#[macro_use]
mod harness;
mod intel;
mod kernels;
mod like;
mod loading;
mod memory;
mod ordering;
mod strict;

//! The installation and the operating system, as the runtime, the bundled driver and the programs all need them.

pub mod hip_version;
pub mod host_memory;
pub mod install;
pub mod libraries;
pub mod mappings;
pub mod pages;
pub mod tool;

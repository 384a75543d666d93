//! What the runtime, the bundled driver and the compiler agree on. Nothing here links LLVM.

pub mod amd;
pub mod archive;
pub mod bundle;
pub mod cache;
pub mod cache_size;
mod code_object;
pub mod compiler;
pub mod convention;
pub mod cpu_abi;
mod error;
pub mod hip_version;
pub mod host_memory;
pub mod install;
pub mod limits;
pub mod manifest;
pub mod mappings;
pub mod module;
pub mod ptx_abi;
mod reader;
pub mod symbol;
pub mod system;
pub mod tool;
pub mod trace;
pub mod variant;

pub use code_object::CodeObject;
pub use error::{Error, Result};

//! The formats that the runtime, the bundled driver and the compiler agree on. Nothing here opens a file or links LLVM.

pub mod amd;
mod architecture;
pub mod archive;
pub mod bundle;
mod code_object;
pub mod convention;
pub mod cpu_abi;
mod error;
pub mod limits;
pub mod manifest;
pub mod module;
pub mod ptx_abi;
mod reader;
pub mod symbol;
pub mod system_atomics;
pub mod variant;

pub use architecture::Architecture;
pub use code_object::CodeObject;
pub use error::{Error, Result};

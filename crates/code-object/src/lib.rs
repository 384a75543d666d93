//! What the runtime, the bundled driver and the compiler agree on. Nothing here links LLVM.

pub mod convention;
pub mod cpu_abi;
pub mod manifest;

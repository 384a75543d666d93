//! Back ends, which take LLVM IR.

mod arguments;
pub mod cpu;
mod maths;
pub mod ptx;
pub mod spirv;

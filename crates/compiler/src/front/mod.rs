//! Front ends, which make LLVM IR.

pub mod amd;
pub mod bitcode;
pub mod spirv;

//! Front ends, which make LLVM IR.

pub mod amd;
pub mod bitcode;
pub mod portable;
pub mod spirv;

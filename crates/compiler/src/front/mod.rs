//! Front ends, which make LLVM IR.

pub mod bitcode;
pub mod spirv;

//! Front ends, which make LLVM IR.

pub mod spirv;

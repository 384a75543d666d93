//! Front ends, which make LLVM IR.

pub mod amd;
pub mod amdgcn;
pub mod bitcode;
mod imports;
pub mod portable;
mod released;
pub mod spirv;

//! Front ends, which make LLVM IR.

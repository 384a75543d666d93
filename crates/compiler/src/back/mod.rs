//! Back ends, which take LLVM IR.

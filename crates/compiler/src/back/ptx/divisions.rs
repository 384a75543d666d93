//! Keeps divisions of 32 bits that narrow.
//!
//! LLVM's strength reduction takes `(long)(i % 3)` for `(long)i - 3 * ((long)i / 3)`, and computes it so. In 64 bits that
//! costs the GPU three times as much. It does not look through a `freeze`.

use crate::ir::{Builder, Module, Opcode, Value};

pub fn keep_narrow(module: &Module) {
    let is_narrow = |it: &Value| (it.is(Opcode::LLVMUDiv) || it.is(Opcode::LLVMURem)) && it.ty().bits() <= 32;
    for division in module.definitions().into_iter().flat_map(Value::instructions).filter(is_narrow) {
        let users = division.users();
        let frozen = Builder::after(division).freeze(division);
        users.into_iter().for_each(|user| user.replace_operand(division, frozen));
    }
}

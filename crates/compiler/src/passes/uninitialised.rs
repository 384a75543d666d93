//! Lets a variable that only some lanes have set be passed to a function.
//!
//! ```text
//! unsigned ticket;
//! if (lane == 0) ticket = atomicAdd(counter, 1);
//! ticket = __shfl(ticket, 0);
//! ```
//!
//! Clang marks arguments and results `noundef`, from which LLVM would conclude that every lane takes the branch. AMD's
//! headers exempt the shuffles with `maybe_undef`, and its built-ins have no such mark. Ours are ordinary functions, as
//! are the wrappers that programs put around them, so the mark goes everywhere.

use anyhow::Result;

use super::Unit;
use crate::ir::{AttributeSite, Builder, Module, Opcode, Value};

pub fn run(unit: &mut Unit) -> Result<()> {
    allow(&unit.module);
    Ok(())
}

pub fn allow(module: &Module) {
    let unmark = |value: Value, count| {
        for site in (0..count).map(AttributeSite::Parameter).chain([AttributeSite::Result]) {
            value.remove_attribute(site, "noundef");
        }
    };
    for function in module.functions() {
        unmark(function, function.value_type().parameters().len());
    }
    for instruction in module.definitions().into_iter().flat_map(Value::instructions) {
        match instruction.opcode() {
            Some(Opcode::LLVMCall) => unmark(instruction, instruction.arguments().len()),
            // The load of a `bool` or an enumeration has it too.
            Some(Opcode::LLVMLoad) => instruction.clear_metadata("noundef"),
            _ => {}
        }
    }
}

/// Gives an instruction's result some value where it would be `undef` or `poison`.
pub fn freeze_result(instruction: Value) {
    let frozen = Builder::after(instruction).freeze(instruction);
    instruction.replace_uses(frozen);
    frozen.set_operand(0, instruction);
}

/// LLVM takes a branch on `undef` for one that cannot be reached, and drops the code around it. On a GPU it goes either way.
pub fn replace_with_zeros(function: Value) {
    function.instructions().into_iter().for_each(zero_operands);
}

/// Gives an instruction zeros in place of `undef` and `poison`.
pub fn zero_operands(instruction: Value) {
    for (index, operand) in instruction.operands().into_iter().enumerate().filter(|(_, it)| it.is_undef()) {
        instruction.set_operand(index, operand.ty().zero());
    }
}

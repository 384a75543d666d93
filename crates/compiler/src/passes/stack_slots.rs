//! Gathers stack slots at the start of their function, from where passes that split the entry block have left them.

use anyhow::Result;

use super::Unit;
use crate::ir::{Builder, Opcode, Value};

pub fn run(unit: &mut Unit) -> Result<()> {
    for function in unit.module.definitions() {
        hoist(function);
    }
    Ok(())
}

/// Gives the slots. All have a fixed size, since `refuse` has passed.
pub fn hoist(function: Value) -> Vec<Value> {
    let mut slots = function.instructions();
    slots.retain(|instruction| instruction.is(Opcode::LLVMAlloca));
    for slot in slots.iter().rev().map(|slot| slot.unlink()) {
        Builder::at_start(function.entry()).insert(slot);
    }
    slots
}

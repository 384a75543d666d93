//! Finds the loads that a wave may spin on. Those of global memory say so by bypassing the caches, but a volatile load
//! of shared memory looks like any other.

use std::collections::HashSet;

use crate::{
    ir::{Cfg, Opcode, Value},
    passes::space,
};

/// Makes a load volatile if it may be of shared memory, and decides whether its loop ends.
pub fn mark(kernel: Value) {
    let cfg = Cfg::new(kernel);
    for each in &cfg.loops {
        let leaves = |&block: &usize| cfg.successors[block].iter().any(|&next| !each.contains(next));
        let exits = (each.header..=each.last).filter(leaves);
        let mut work: Vec<_> = exits.filter_map(|block| cfg.blocks[block].terminator()?.condition()).collect();
        let mut seen = HashSet::new();
        while let Some(value) = work.pop() {
            let is_inside =
                value.is_instruction() && cfg.index(value.block()).is_some_and(|block| each.contains(block));
            if !is_inside || !seen.insert(value) {
                continue;
            }
            work.extend(value.operands());
            if value.is(Opcode::LLVMPHI) {
                work.extend(value.incoming().into_iter().filter_map(|(_, from)| from.terminator()?.condition()));
            } else if value.is(Opcode::LLVMLoad) && may_be_shared(value.operand(0)) {
                value.set_volatile(true);
            }
        }
    }
}

fn may_be_shared(pointer: Value) -> bool {
    match pointer.opcode() {
        Some(Opcode::LLVMAddrSpaceCast | Opcode::LLVMGetElementPtr) => may_be_shared(pointer.operand(0)),
        _ => [space::SHARED, space::GENERIC].contains(&pointer.ty().address_space()),
    }
}

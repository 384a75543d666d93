//! Finds the variables that are live at the start of some blocks, in time proportional to their live ranges.
//! The sets that `variables::spill` solves for would take a bit for each variable in each block.

use std::collections::HashMap;

use crate::{
    ir::{Block, Opcode, Value},
    passes::walk,
};

/// A stack slot that is only loaded and stored whole, which LLVM will keep in registers.
pub fn is_variable(value: Value) -> bool {
    let is_whole = |user: Value| match user.opcode() {
        Some(Opcode::LLVMLoad) => user.ty() == value.allocated_type() && !user.is_volatile(),
        Some(Opcode::LLVMStore) => {
            user.operand(0) != value && user.operand(0).ty() == value.allocated_type() && !user.is_volatile()
        }
        _ => false,
    };
    value.is(Opcode::LLVMAlloca) && value.users().into_iter().all(is_whole)
}

/// For each of the `wanted` blocks, those of the `variables` that may be read from there on before they are written.
pub fn live_in(function: Value, variables: &[Value], wanted: &[Block]) -> HashMap<Block, Vec<Value>> {
    let blocks = function.blocks();
    let index: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
    let sources = |block: &Block| block.predecessors().iter().map(|source| index[source]).collect();
    let sources: Vec<Vec<usize>> = blocks.iter().map(sources).collect();

    // Each variable's blocks, and whether the first access in each is a read.
    let mut accesses: HashMap<_, Vec<(usize, bool)>> = variables.iter().map(|&it| (it, Vec::new())).collect();
    for (at, block) in blocks.iter().enumerate() {
        for instruction in block.instructions() {
            if let Some(accesses) = walk::address(instruction).and_then(|address| accesses.get_mut(&address))
                && accesses.last().is_none_or(|last| last.0 != at)
            {
                accesses.push((at, instruction.is(Opcode::LLVMLoad)));
            }
        }
    }

    let mut live: Vec<Option<Vec<Value>>> = vec![None; blocks.len()];
    wanted.iter().for_each(|block| live[index[block]] = Some(Vec::new()));
    // The last variable that each block is settled for.
    let mut settled = vec![None; blocks.len()];
    for &variable in variables {
        accesses[&variable].iter().for_each(|&(block, _)| settled[block] = Some(variable));
        let mut work: Vec<_> = accesses[&variable].iter().filter(|(_, is_read)| *is_read).map(|it| it.0).collect();
        while let Some(block) = work.pop() {
            live[block].iter_mut().for_each(|live| live.push(variable));
            work.extend(sources[block].iter().filter(|&&source| settled[source].replace(variable) != Some(variable)));
        }
    }
    blocks.into_iter().zip(live).filter_map(|(block, live)| Some((block, live?))).collect()
}

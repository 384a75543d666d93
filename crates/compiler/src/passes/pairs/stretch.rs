//! Copies a stretch of code for each half, behind a test of whether its thread is there.

use std::collections::{HashMap, HashSet};

use super::{Half, regions::Regions};
use crate::ir::{AttributeSite, Block, Builder, Opcode::*, Value};

pub fn emit(builder: &Builder, halves: &mut [Half; 2], regions: &Regions, blocks: &[Block], active: [Value; 2]) {
    // What is harmless in a thread that is not there needs no test, and so stays plain to see for later passes.
    let mut guarded = HashSet::new();
    for old in blocks[0].instructions() {
        if old.is(LLVMPHI) {
            for half in &mut *halves {
                let value = half.take(old);
                half.values.insert(old, value);
            }
        } else if !is_speculatable(old, guarded.is_empty()) || old.operands().iter().any(|it| guarded.contains(it)) {
            guarded.insert(old);
        } else {
            halves.iter_mut().for_each(|half| _ = half.copy(builder, old));
        }
    }
    let only_goes_on =
        matches!(blocks[0].successors()[..], [next] if blocks.len() == 1 && set_by(regions, next).is_empty());
    if only_goes_on && guarded.len() == 1 {
        return;
    }
    guarded.extend(blocks[1..].iter().flat_map(|block| block.instructions()));
    for (half, is_there) in halves.iter_mut().zip(active) {
        copy_guarded(builder, half, regions, blocks, &guarded, is_there);
    }
}

/// `is_first` says that no guarded instruction precedes it.
fn is_speculatable(instruction: Value, is_first: bool) -> bool {
    match instruction.opcode() {
        Some(LLVMCall) => instruction.callee().has_attribute(AttributeSite::Function, "speculatable"),
        Some(LLVMUDiv | LLVMURem) => instruction.operand(1).as_u64().is_some_and(|divisor| divisor != 0),
        // Only those for the optimiser are left in a stretch.
        Some(LLVMFence) => is_first,
        Some(LLVMSDiv | LLVMSRem | LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg) => false,
        _ => instruction.block().terminator() != Some(instruction),
    }
}

/// A way out of the copy of a stretch.
struct Exit {
    /// The new block that ends with it.
    block: Block,
    /// The old block that it leaves, unless the thread was not there.
    from: Option<Block>,
    /// The variables that it sets, by which the thread waits at another region.
    sets: HashMap<Value, Value>,
}

fn set_by(regions: &Regions, to: Block) -> Vec<Value> {
    regions.variables_of(regions.cfg.index(to).expect("all blocks can be reached"))
}

fn copy_guarded(
    builder: &Builder,
    half: &mut Half,
    regions: &Regions,
    blocks: &[Block],
    guarded: &HashSet<Value>,
    is_there: Value,
) {
    let instructions = || blocks.iter().flat_map(|block| block.instructions()).filter(|it| guarded.contains(it));
    let after = builder.block().append_after("");
    let copies: HashMap<_, _> = blocks.iter().rev().map(|&old| (old, builder.block().append_after(""))).collect();
    let (mut exits, mut targets) =
        (vec![Exit { block: builder.block(), from: None, sets: HashMap::new() }], Vec::new());
    builder.branch_if(is_there, copies[&blocks[0]], after);

    for old in instructions() {
        builder.move_to_end(copies[&old.block()]);
        match old.opcode() {
            Some(LLVMPHI) => _ = half.values.insert(old, builder.phi(old.ty(), &[])),
            Some(LLVMRet) => {
                exits.push(Exit { block: builder.branch(after).block(), from: None, sets: HashMap::new() });
            }
            Some(LLVMBr) => {
                let branch = half.copy(builder, old);
                for (index, to) in old.successors().into_iter().enumerate() {
                    let inside = copies.get(&to).copied().filter(|_| to != blocks[0]);
                    let leave = || {
                        targets.extend((!targets.contains(&to)).then_some(to));
                        exits.push_mut(leave(half, regions, old.block(), to, after)).block
                    };
                    branch.set_successor(index, inside.unwrap_or_else(leave));
                }
            }
            _ => _ = half.copy(builder, old),
        }
    }
    for phi in instructions().filter(|old| old.is(LLVMPHI)) {
        phi.incoming().into_iter().for_each(|(value, from)| half.get(phi).add_incoming(half.get(value), copies[&from]));
    }

    builder.move_to_end(after);
    let merge = |otherwise: Value, at: &dyn Fn(&Exit) -> Option<Value>| {
        let incoming: Vec<_> = exits.iter().map(|exit| (at(exit).unwrap_or(otherwise), exit.block)).collect();
        builder.phi(otherwise.ty(), &incoming)
    };
    for name in targets.into_iter().flat_map(|to| set_by(regions, to)) {
        half.variables.insert(name, merge(half.variable(name), &|exit| exit.sets.get(&name).copied()));
    }
    // A thread that goes on to a use of a result leaves from a block that the result dominates.
    let index = |block| regions.cfg.index(block).expect("all blocks can be reached");
    let is_outside =
        |user: &Value| !copies.contains_key(&user.block()) || user.block() == blocks[0] && user.is(LLVMPHI);
    for old in instructions().filter(|old| old.users().iter().any(is_outside)) {
        let has_it = |from| regions.cfg.dominates(index(old.block()), index(from));
        let result = merge(old.ty().poison(), &|exit| exit.from.is_some_and(has_it).then(|| half.get(old)));
        half.values.insert(old, result);
    }
}

/// Adds the block for an edge to another region.
fn leave(half: &Half, regions: &Regions, from: Block, to: Block, after: Block) -> Exit {
    let block = after.function().append_block("");
    block.move_before(after);
    Builder::at_end(block).branch(after);
    let value = |name: Value| if name.is(LLVMPHI) { half.get(name.incoming_from(from)) } else { Value::bool(true) };
    Exit { block, from: Some(from), sets: set_by(regions, to).into_iter().map(|name| (name, value(name))).collect() }
}

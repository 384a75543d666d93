//! Copies a stretch of code for each half, behind a test of whether its thread is there.

use std::collections::{HashMap, HashSet};

use super::{Half, take};
use crate::ir::{AttributeSite, Block, Builder, Opcode::*, Value};

pub fn emit(builder: &Builder, halves: &mut [Half; 2], blocks: &[Block], active: [Value; 2]) {
    // What is harmless in a thread that is not there needs no test, and so stays plain to see for later passes.
    let mut guarded = HashSet::new();
    for old in blocks[0].instructions() {
        if old.is(LLVMPHI) {
            for half in &mut *halves {
                let value = take(builder, half.next_value(builder, old), old.ty().poison());
                half.values.insert(old, value);
            }
        } else if !is_speculatable(old, guarded.is_empty()) || old.operands().iter().any(|it| guarded.contains(it)) {
            guarded.insert(old);
        } else {
            halves.iter_mut().for_each(|half| _ = half.copy(builder, old));
        }
    }
    guarded.extend(blocks[1..].iter().flat_map(|block| block.instructions()));
    for (half, is_there) in halves.iter_mut().zip(active) {
        copy_guarded(builder, half, blocks, &guarded, is_there);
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

fn copy_guarded(builder: &Builder, half: &mut Half, blocks: &[Block], guarded: &HashSet<Value>, is_there: Value) {
    let instructions = || blocks.iter().flat_map(|block| block.instructions()).filter(|it| guarded.contains(it));
    let after = builder.block().append_after("");
    let copies: HashMap<_, _> = blocks.iter().rev().map(|&old| (old, builder.block().append_after(""))).collect();
    // A result for later regions passes through a variable, since its block may not be on every way to `after`.
    let is_outside = |user: &Value| !copies.contains_key(&user.block()) || user.is(LLVMPHI);
    let results: Vec<_> = instructions().filter(|old| old.users().iter().any(is_outside)).collect();
    let variables: Vec<_> = results.iter().map(|old| builder.alloca(old.ty())).collect();
    results.iter().zip(&variables).for_each(|(old, &variable)| _ = builder.store(old.ty().poison(), variable));
    builder.branch_if(is_there, copies[&blocks[0]], after);

    for old in instructions() {
        builder.move_to_end(copies[&old.block()]);
        match old.opcode() {
            Some(LLVMPHI) => _ = half.values.insert(old, builder.phi(old.ty(), &[])),
            Some(LLVMRet) => _ = builder.branch(after),
            Some(LLVMBr) => {
                let branch = half.copy(builder, old);
                for (index, to) in old.successors().into_iter().enumerate() {
                    let inside = copies.get(&to).copied().filter(|_| to != blocks[0]);
                    branch.set_successor(index, inside.unwrap_or_else(|| leave(half, old.block(), to, after)));
                }
            }
            _ => _ = half.copy(builder, old),
        }
    }
    for phi in instructions().filter(|old| old.is(LLVMPHI)) {
        phi.incoming().into_iter().for_each(|(value, from)| half.get(phi).add_incoming(half.get(value), copies[&from]));
    }
    builder.move_to_end(after);
    for (old, variable) in results.into_iter().zip(variables) {
        Builder::after(half.get(old)).store(half.get(old), variable);
        half.values.insert(old, builder.load(old.ty(), variable));
    }
}

/// The block for an edge to another region. It notes where the thread waits, and with which values.
fn leave(half: &mut Half, from: Block, to: Block, after: Block) -> Block {
    let edge = after.function().append_block("");
    edge.move_before(after);
    let builder = Builder::at_end(edge);
    builder.store(Value::bool(true), half.flag(&builder, to));
    for phi in to.phis() {
        builder.store(half.get(phi.incoming_from(from)), half.next_value(&builder, phi));
    }
    builder.branch(after);
    edge
}

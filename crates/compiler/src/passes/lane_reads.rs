//! Makes shuffles of `readlane`, which on AMD also reads a lane that is not active.
//!
//! A shuffle cannot do that. So it moves up to where more lanes are active, with the arithmetic that LLVM may have
//! moved down to it:
//!
//! ```text
//! x = p[lane]; q[lane] = x;                       x = p[lane]; q[lane] = x; last = shuffle(x, 63);
//! if (lane == 0) *out = readlane(x, 63);    =>    if (lane == 0) *out = last;
//! ```

use anyhow::Result;

use super::Unit;
use crate::{
    ir::{AttributeSite, Builder, Cfg, Opcode::*, Value},
    primitive::Primitive,
};

/// The longest chain of arithmetic that moves with a read.
const MAX_DEPTH: u32 = 6;

pub fn run(unit: &mut Unit) -> Result<()> {
    for (kernel, _) in unit.kernels() {
        let cfg = Cfg::new(kernel);
        for read in Primitive::ReadLane.calls_in(kernel) {
            let own = cfg.index(read.block()).expect("LLVM has removed the blocks that cannot be reached");
            let is_ready =
                |&block: &usize| read.arguments().into_iter().all(|it| can_compute(&cfg, it, block, MAX_DEPTH));
            let dominators = std::iter::successors(Some(own), |&it| (it != 0).then(|| cfg.immediate_dominator[it]));
            // Lanes leave another loop in different rounds.
            let is_in_same_loops = |&block: &usize| cfg.loops_around(block).all(|each| each.contains(own));
            let earliest = dominators.skip(1).take_while(is_ready).filter(is_in_same_loops).last();
            let place = earliest.and_then(|block| cfg.blocks[block].terminator()).unwrap_or(read);
            let (builder, block) = (Builder::before(place), earliest.unwrap_or(own));
            let arguments: Vec<_> = read.arguments().into_iter().map(|it| compute(&cfg, &builder, it, block)).collect();
            read.replace(Primitive::Shuffle.call(&builder, &arguments));
        }
    }
    Ok(())
}

fn is_known_at_end(cfg: &Cfg, value: Value, block: usize) -> bool {
    !value.is_instruction() || cfg.index(value.block()).is_some_and(|own| cfg.dominates(own, block))
}

fn can_compute(cfg: &Cfg, value: Value, block: usize, depth: u32) -> bool {
    let is_arithmetic = || {
        let is_cast = matches!(
            value.opcode(),
            Some(LLVMBitCast | LLVMTrunc | LLVMZExt | LLVMSExt | LLVMSIToFP | LLVMUIToFP | LLVMExtractElement)
        );
        let is_logical = matches!(value.opcode(), Some(LLVMAnd | LLVMOr | LLVMXor | LLVMShl | LLVMLShr | LLVMAShr));
        let is_choice = matches!(value.opcode(), Some(LLVMSelect | LLVMICmp | LLVMFCmp | LLVMFreeze));
        let is_sum = matches!(value.opcode(), Some(LLVMAdd | LLVMSub | LLVMMul | LLVMFAdd | LLVMFSub | LLVMFMul));
        is_cast || is_logical || is_choice || is_sum || is_speculatable_call(value)
    };
    is_known_at_end(cfg, value, block)
        || depth != 0
            && is_arithmetic()
            && value.operands().into_iter().all(|it| can_compute(cfg, it, block, depth - 1))
}

fn is_speculatable_call(value: Value) -> bool {
    value.called_function().is_some_and(|callee| callee.has_attribute(AttributeSite::Function, "speculatable"))
}

/// Repeats in a block what [`can_compute`] has found possible there.
fn compute(cfg: &Cfg, builder: &Builder, value: Value, block: usize) -> Value {
    if is_known_at_end(cfg, value, block) {
        return value;
    }
    let copy = value.duplicate();
    for (index, operand) in value.operands().into_iter().enumerate() {
        copy.set_operand(index, compute(cfg, builder, operand, block));
    }
    builder.insert(copy)
}

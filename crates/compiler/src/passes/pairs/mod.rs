//! Runs warps of 64 on sub-groups of 32: each work-item carries two threads, the lanes `n` and `n + 32`.
//!
//! The kernel is cut into *regions*. A warp operation or a barrier is one by itself, and runs once for both halves. The
//! code between two is copied for each half. The whole sub-group goes through all regions in order, and a flag for each
//! half says whether its thread takes part. A loop around a warp operation repeats while any thread is left in it.
//!
//! ```text
//! x = load(p + id);          x0 = load(p + id0); x1 = load(p + id1);
//! if (x > 0)           =>    in0 = x0 > 0; in1 = x1 > 0;
//!   m = ballot(x & 1);       m = ballot(in0 && x0 & 1) | ballot(in1 && x1 & 1) << 32;
//! ```
//!
//! Threads can also meet through memory. So each atomic and each volatile access is a region too, and neither half can
//! wait in a loop for what the other has yet to write.

mod joint;
mod regions;
mod stretch;

use std::collections::HashMap;

use anyhow::Result;
use hipze_code_object::{
    convention::{Rows, WARP_SIZE},
    manifest::Kernel,
};

use self::regions::{Region, Regions};
use super::{Unit, stack_slots};
use crate::{
    divergence,
    ir::{Block, Builder, Type, Value},
    primitive::Primitive,
};

pub fn run(unit: &mut Unit) -> Result<()> {
    for (function, kernel) in unit.kernels().into_iter().filter(|(_, kernel)| kernel.paired) {
        stack_slots::hoist(function);
        divergence::normalize_function(function)?;
        pair(function, kernel);
        function
            .run_passes("mem2reg,instsimplify,simplifycfg,early-cse,instcombine<no-verify-fixpoint>,early-cse,adce")?;
    }
    Primitive::pin_calls_in_all_lanes(&unit.module);
    Ok(())
}

/// The new code of one of a work-item's threads.
#[derive(Default)]
struct Half {
    /// What stands for each instruction of the old code.
    values: HashMap<Value, Value>,
    /// The variables that edges between regions set: a flag for each block, and the next value of each phi.
    variables: HashMap<Value, Value>,
}

impl Half {
    fn get(&self, old: Value) -> Value {
        self.values.get(&old).copied().unwrap_or(old)
    }

    /// Inserts a copy of an instruction that uses this half's values.
    fn copy(&mut self, builder: &Builder, old: Value) -> Value {
        let new = old.duplicate();
        old.operands().into_iter().enumerate().for_each(|(index, operand)| new.set_operand(index, self.get(operand)));
        self.values.insert(old, builder.insert(new));
        new
    }

    /// The variable that says whether the thread waits at a block.
    fn flag(&mut self, builder: &Builder, block: Block) -> Value {
        *self.variables.entry(block.as_value()).or_insert_with(|| {
            let flag = builder.alloca(Type::bool());
            Builder::after(flag).store(Value::bool(false), flag);
            flag
        })
    }

    fn next_value(&mut self, builder: &Builder, phi: Value) -> Value {
        *self.variables.entry(phi).or_insert_with(|| builder.alloca(phi.ty()))
    }
}

/// Reads a variable and overwrites it, so that no loop carries its old value.
fn take(builder: &Builder, variable: Value, left: Value) -> Value {
    let value = builder.load(left.ty(), variable);
    builder.store(left, variable);
    value
}

/// Whether either half is set in any lane.
fn any(builder: &Builder, [low, high]: [Value; 2]) -> Value {
    builder.is_not_zero(Primitive::Ballot.call(builder, &[builder.or(low, high)]))
}

fn pair(function: Value, kernel: &Kernel) {
    let (regions, old_blocks) = (Regions::cut(function), function.blocks());
    let old_ids = Primitive::LocalId.calls_in(function);
    let start = function.append_block("start");
    start.move_before(function.entry());
    let (builder, mut halves) = (Builder::at_end(start), <[Half; 2]>::default());
    let ids = thread_ids(&builder);
    old_ids.iter().for_each(|old| _ = builder.insert(old.unlink()));
    for (half, id) in halves.iter_mut().zip(ids) {
        // The other axes of a linear kernel are not in use.
        half.values.extend(old_ids.iter().map(|&old| (old, id)));
    }
    let mut lanes_at = HashMap::from([(0, ids.map(|id| is_in_block(&builder, kernel, id)))]);
    let mut open_loops = Vec::new();
    for &Region { first, last, same_lanes_as, is_joint } in &regions.all {
        let head = regions.cfg.blocks[first];
        if let Some(span) = regions.loop_at(first) {
            let top = builder.block().append_after("round");
            builder.branch(top);
            builder.move_to_end(top);
            open_loops.push((span, top));
        }
        let active = match same_lanes_as {
            Some(earlier) => lanes_at[&earlier],
            None => halves.each_mut().map(|half| take(&builder, half.flag(&builder, head), Value::bool(false))),
        };
        lanes_at.insert(first, active);
        if is_joint {
            joint::emit(&builder, &mut halves, head, active, active == lanes_at[&0]);
        } else {
            stretch::emit(&builder, &mut halves, &regions.cfg.blocks[first..=last], active);
        }
        while let Some((span, top)) = open_loops.pop_if(|(span, _)| span.last == last) {
            let header = regions.cfg.blocks[span.header];
            let stays = halves.each_mut().map(|half| builder.load(Type::bool(), half.flag(&builder, header)));
            let after = builder.block().append_after("");
            builder.branch_if(any(&builder, stays), top, after);
            builder.move_to_end(after);
        }
    }
    builder.ret(None);
    old_blocks.iter().flat_map(|block| block.instructions()).rev().for_each(Value::erase);
    old_blocks.into_iter().for_each(Block::erase);
}

/// The linear indices of a work-item's threads.
fn thread_ids(builder: &Builder) -> [Value; 2] {
    let (work_item, lanes) = (Primitive::LocalId.call(builder, &[Value::i32(0)]), Value::i32(WARP_SIZE - 1));
    let warp_start = builder.shl(builder.and(work_item, builder.not(lanes)), Value::i32(1));
    let low = builder.or(warp_start, builder.and(work_item, lanes));
    [low, builder.or(low, Value::i32(WARP_SIZE))]
}

/// Machine code runs in all lanes, and has its own EXEC.
fn is_in_block(builder: &Builder, kernel: &Kernel, id: Value) -> Value {
    if kernel.translated {
        return Value::bool(true);
    }
    let [x, y, z] = [0, 1, 2].map(|axis| Primitive::HiddenBlockDim.call(builder, &[Value::i32(axis)]));
    let has_whole_warps = builder.ne(Primitive::Rows.call(builder, &[]), Value::i32(Rows::Any.constant()));
    builder.or(has_whole_warps, builder.ult(id, builder.mul(builder.mul(x, y), z)))
}

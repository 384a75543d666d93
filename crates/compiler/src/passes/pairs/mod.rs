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
//! wait in a loop for what the other has yet to write. [Plain accesses](order) end a region where their order can be seen.
//!
//! In machine code, that is done only in [the spans](spans) where threads may part.

mod joint;
mod order;
mod regions;
mod spans;
mod stretch;

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use hipze_code_object::{
    convention::{Rows, WARP_SIZE},
    manifest::Kernel,
};

pub use self::joint::shuffle;
use self::{
    regions::{Region, Regions},
    spans::Spans,
};
use super::{Unit, stack_slots, uninitialised, walk};
use crate::{
    divergence,
    ir::{Block, Builder, Loop, Opcode, Value},
    primitive::Primitive,
};

pub fn run(unit: &mut Unit) -> Result<()> {
    for (function, kernel) in unit.kernels().into_iter().filter(|(_, kernel)| kernel.paired) {
        stack_slots::hoist(function);
        // The translator has placed its own barriers.
        if !kernel.translated {
            order::separate_accesses(function);
        }
        define_values(function, kernel);
        pair(function, kernel, &cut(function, kernel)?);
        function.run_passes("instsimplify,simplifycfg,early-cse,instcombine<no-verify-fixpoint>,early-cse,adce")?;
    }
    Primitive::pin_calls_in_all_lanes(&unit.module);
    Ok(())
}

/// Recursion in machine code makes loops with several entries. They stay so if the whole warp goes through them together:
/// giving each one entry takes a phi for each register at each level, for which Intel's GPUs lack the scratch memory.
fn cut(function: Value, kernel: &Kernel) -> Result<Regions> {
    if kernel.translated {
        divergence::normalize_keeping_entries(function)?;
        if let Some(regions) = Regions::cut(function, true) {
            return Ok(regions);
        }
    }
    divergence::normalize_function(function)?;
    Ok(Regions::cut(function, kernel.translated).expect("each loop has one entry"))
}

/// What is unset or out of range in some lanes may be so in all of one half. LLVM would then see a branch on `undef` or
/// `poison`, and drop the code around it.
fn define_values(function: Value, kernel: &Kernel) {
    uninitialised::replace_with_zeros(function);
    let has_limited_range = |instruction: &Value| match instruction.opcode() {
        Some(Opcode::LLVMFPToSI | Opcode::LLVMFPToUI) => true,
        Some(
            Opcode::LLVMUDiv | Opcode::LLVMSDiv | Opcode::LLVMURem | Opcode::LLVMSRem | Opcode::LLVMExtractElement,
        ) => !instruction.operand(1).is_constant(),
        Some(Opcode::LLVMInsertElement) => !instruction.operand(2).is_constant(),
        Some(Opcode::LLVMCall) => {
            walk::intrinsic(*instruction).is_some_and(|name| matches!(&*name, "llvm.ctlz" | "llvm.cttz" | "llvm.abs"))
        }
        _ => false,
    };
    // A machine instruction has a result for all operands.
    let limited = function.instructions().into_iter().filter(|it| !kernel.translated && has_limited_range(it));
    limited.for_each(uninitialised::freeze_result);
}

/// The new code of one of a work-item's threads.
#[derive(Default)]
struct Half {
    /// What stands for each instruction of the old code.
    values: HashMap<Value, Value>,
    /// What [the variables](Regions::variables_of) hold that edges have set, and that their region has yet to take.
    /// They are not in memory, since LLVM's `mem2reg` would walk all later blocks for each.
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

    fn variable(&self, name: Value) -> Value {
        let unset = || if name.is(Opcode::LLVMPHI) { name.ty().poison() } else { Value::bool(false) };
        self.variables.get(&name).copied().unwrap_or_else(unset)
    }

    /// Reads a variable and clears it, so that no loop carries its old value.
    fn take(&mut self, name: Value) -> Value {
        let value = self.variable(name);
        self.variables.remove(&name);
        value
    }
}

/// A loop that the whole warp repeats, and whose end is yet to come.
struct OpenLoop {
    blocks: Loop,
    top: Block,
    /// For each variable that outlasts a round, its phi in each half.
    carried: Vec<(Value, [Value; 2])>,
}

impl OpenLoop {
    fn open(builder: &Builder, halves: &mut [Half; 2], regions: &Regions, blocks: Loop) -> Self {
        let before = builder.block();
        let top = before.append_after("round");
        builder.branch(top);
        builder.move_to_end(top);
        let exits =
            regions.cfg.successors[blocks.header..=blocks.last].iter().flatten().filter(|&&to| !blocks.contains(to));
        let targets: BTreeSet<_> = exits.copied().chain([blocks.header]).collect();
        let carry = |name| {
            let phis = halves.each_mut().map(|half| {
                let first = half.variable(name);
                *half.variables.entry(name).insert_entry(builder.phi(first.ty(), &[(first, before)])).get()
            });
            (name, phis)
        };
        Self { blocks, top, carried: targets.into_iter().flat_map(|to| regions.variables_of(to)).map(carry).collect() }
    }

    fn close(self, builder: &Builder, halves: &mut [Half; 2], regions: &Regions) {
        for (name, phis) in self.carried {
            halves.iter().zip(phis).for_each(|(half, phi)| phi.add_incoming(half.variable(name), builder.block()));
        }
        let header = regions.cfg.blocks[self.blocks.header].as_value();
        let (stays, after) = (halves.each_ref().map(|half| half.variable(header)), builder.block().append_after(""));
        builder.branch_if(any(builder, stays), self.top, after);
        builder.move_to_end(after);
        for name in regions.variables_of(self.blocks.header) {
            halves.iter_mut().for_each(|half| _ = half.take(name));
        }
    }
}

/// Whether either half is set in any lane.
fn any(builder: &Builder, [low, high]: [Value; 2]) -> Value {
    builder.is_not_zero(Primitive::Ballot.call(builder, &[builder.or(low, high)]))
}

fn pair(function: Value, kernel: &Kernel, regions: &Regions) {
    let (old_blocks, old_ids) = (function.blocks(), Primitive::LocalId.calls_in(function));
    let start = function.append_block("start");
    start.move_before(function.entry());
    let (builder, mut halves) = (Builder::at_end(start), <[Half; 2]>::default());
    let ids = thread_ids(&builder);
    old_ids.iter().for_each(|old| _ = builder.insert(old.unlink()));
    for (half, id) in halves.iter_mut().zip(ids) {
        // The other axes of a linear kernel are not in use.
        half.values.extend(old_ids.iter().map(|&old| (old, id)));
    }
    let everyone = ids.map(|id| is_in_block(&builder, kernel, id));
    let mut in_span = HashMap::<_, Vec<_>>::new();
    regions.all.iter().for_each(|region| in_span.entry(regions.head_of(region.first)).or_default().push(region));

    let Regions { cfg, spans, .. } = regions;
    let is_head = |block| spans.head_of.get(&block).map(|&head| head == block);
    let starts = cfg.blocks.iter().filter(|&&block| is_head(block) != Some(false));
    let starts: HashMap<_, _> = starts.map(|&old| (old, function.append_block(""))).collect();
    builder.branch(starts[&cfg.blocks[0]]);
    // Each new edge to a block outside spans: its source, the old phi that it gives a value, and that for each half.
    let mut incoming = Vec::new();
    for (index, &old) in cfg.blocks.iter().enumerate().filter(|(_, old)| starts.contains_key(old)) {
        builder.move_to_end(starts[&old]);
        if is_head(old).is_none() {
            emit_together(&builder, &mut halves, spans, old);
            let end = halves[0].copy(&builder, old.terminator().expect("the block is complete"));
            for (index, to) in old.successors().into_iter().enumerate() {
                end.set_successor(index, starts[&to]);
                let values = |phi: Value| halves.each_ref().map(|half| half.get(phi.incoming_from(old)));
                incoming.extend(to.phis().into_iter().map(|phi| (end.block(), phi, values(phi))));
            }
            continue;
        }
        emit_span(&builder, &mut halves, regions, &in_span[&Some(index)], everyone);
        let Some(join) = spans.join_of.get(&old) else {
            builder.ret(None);
            continue;
        };
        let from = builder.branch(starts[join]).block();
        incoming.extend(join.phis().into_iter().map(|phi| (from, phi, halves.each_mut().map(|half| half.take(phi)))));
    }
    for (from, phi, values) in incoming {
        let count = if spans.varying.contains(&phi) { 2 } else { 1 };
        halves.iter().zip(values).take(count).for_each(|(half, value)| half.get(phi).add_incoming(value, from));
    }
    old_blocks.iter().flat_map(|block| block.instructions()).rev().for_each(Value::erase);
    old_blocks.into_iter().for_each(Block::erase);
}

/// Emits a block outside spans, but for its terminator.
fn emit_together(builder: &Builder, halves: &mut [Half; 2], spans: &Spans, block: Block) {
    if block.first().is_some_and(joint::is_joint) {
        return joint::emit(builder, halves, block, [Value::bool(true); 2], true);
    }
    for old in block.instructions().into_iter().filter(|&it| Some(it) != block.terminator()) {
        let copy = |half: &mut Half| {
            if old.is(Opcode::LLVMPHI) { builder.phi(old.ty(), &[]) } else { half.copy(builder, old) }
        };
        let low = copy(&mut halves[0]);
        let high = if spans.varying.contains(&old) { copy(&mut halves[1]) } else { low };
        halves.iter_mut().zip([low, high]).for_each(|(half, new)| _ = half.values.insert(old, new));
    }
}

/// `everyone` says which threads the warp has.
fn emit_span(builder: &Builder, halves: &mut [Half; 2], regions: &Regions, span: &[&Region], everyone: [Value; 2]) {
    let (mut lanes_at, mut open_loops) = (HashMap::from([(span[0].first, everyone)]), Vec::new());
    for &&Region { first, last, same_lanes_as, is_joint } in span {
        let head = regions.cfg.blocks[first];
        open_loops.extend(regions.loop_at(first).map(|each| OpenLoop::open(builder, halves, regions, each)));
        let active = match same_lanes_as {
            Some(earlier) => lanes_at[&earlier],
            None => halves.each_mut().map(|half| half.take(head.as_value())),
        };
        lanes_at.insert(first, active);
        if is_joint {
            joint::emit(builder, halves, head, active, active == everyone);
        } else {
            stretch::emit(builder, halves, regions, &regions.cfg.blocks[first..=last], active);
        }
        while let Some(open) = open_loops.pop_if(|open| open.blocks.last == last) {
            open.close(builder, halves, regions);
        }
    }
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

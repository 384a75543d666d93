//! Finds loops that may wait for another warp with a plain load, and sees to it that they end.
//!
//! Such code has a data race, but works on AMD: a fence, a sleep or an `asm volatile` in the loop makes its compiler
//! repeat the load. Our devices' compilers do not see all of those, and the CPU lets other warps run only at a poll.
//! So where a loop plainly waits, its loads become volatile. One that only might, and is more likely a search, keeps its
//! cached loads, and gets a fence once in many iterations.
//!
//! ```text
//! while (!*flag) __threadfence();       the load becomes volatile
//! while (!*flag) atomicAdd(tries, 1);   a fence in every 256th iteration
//! while (node->next) node = node->next; unchanged
//! ```

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::{Unit, walk};
use crate::{
    ir::{Builder, Cfg, Loop, Opcode::*, Ordering, SpirSpace, Type, Value},
    primitive::Primitive,
};

/// The metadata that marks the fences of [`add_periodic_fences`].
const REFRESH: &str = "hipze.refresh";
const ROUNDS_PER_REFRESH: u32 = 256;

/// This must come before `lock_step`, whose barriers would hide a sleep.
pub fn run(unit: &mut Unit) -> Result<()> {
    let is_translated = unit.is_translated();
    for function in unit.module.definitions() {
        let (cfg, mut possible_waits) = (Cfg::new(function), Vec::new());
        for body in LoopBody::all(&cfg) {
            let reached = with_callees(&body.instructions);
            let is_ordered = |it: Value| it.is_atomic() && it.ordering() != Ordering::LLVMAtomicOrderingMonotonic;
            // Machine code for gfx9 has a release wherever it waits for memory after a write.
            let is_ours = |it: Value| {
                it.has_metadata(REFRESH) || (is_translated && it.ordering() == Ordering::LLVMAtomicOrderingRelease)
            };
            let fences: Vec<_> = reached.iter().copied().filter(|&it| is_ordered(it) && !is_ours(it)).collect();
            if body.has_own_fence(&fences, is_translated) {
                // All that a translated kernel still calls is the device library's.
                let reads =
                    if is_translated { body.reads_that_decide_exit() } else { with_callees(&body.exit_dependences()) };
                reads.into_iter().for_each(make_volatile);
            }
            // Any barrier or atomic makes AMD's compiler repeat a load, and unoptimised code repeats them all.
            let repeats_loads = !unit.optimise || reached.iter().any(|it| it.is_atomic());
            if !is_translated && repeats_loads && body.may_miss_a_write() {
                possible_waits.push(body.span);
            }
        }
        add_periodic_fences(&cfg, &possible_waits);
    }
    Ok(())
}

/// Whether an instruction is a fence of the program's own.
pub fn is_fence(instruction: Value) -> bool {
    instruction.is(LLVMFence) && !instruction.has_metadata(REFRESH)
}

/// Gives each of these loops an acquiring fence in one of so many rounds. That keeps its loads inside it, drops what a
/// GPU has cached, and lets the CPU run other warps.
pub fn add_periodic_fences(cfg: &Cfg, loops: &[Loop]) {
    let count_rounds = |each: &Loop| {
        let builder = Builder::at_start(cfg.blocks[each.header]);
        let before = builder.phi(Type::i32(), &[]);
        let rounds = builder.add(before, Value::i32(1));
        for &from in &cfg.predecessors[each.header] {
            before.add_incoming(if each.contains(from) { rounds } else { Value::i32(0) }, cfg.blocks[from]);
        }
        builder.is_zero(builder.urem(rounds, Value::i32(ROUNDS_PER_REFRESH)))
    };
    // Splitting a block outdates the graph.
    for is_due in loops.iter().map(count_rounds).collect::<Vec<_>>() {
        let header = is_due.block();
        let (rest, due) =
            (header.split_before(is_due.next().expect("the block goes on")), header.append_after("refresh"));
        Builder::at_end(header).branch_if(is_due, due, rest).set_branch_weights(&[1, ROUNDS_PER_REFRESH]);
        let builder = Builder::at_end(due);
        builder.fence(Ordering::LLVMAtomicOrderingAcquire).set_scope("device").set_metadata(REFRESH, &[]);
        builder.branch(rest);
    }
}

/// Whether an instruction is a plain load of memory that other warps can change.
fn is_plain_load(read: Value) -> bool {
    let is_marked = || read.is_atomic() || read.is_volatile() || read.has_metadata("invariant.load");
    read.is(LLVMLoad) && !is_marked() && !is_private(read.operand(0))
}

/// Makes a plain read of memory that other warps can change volatile.
fn make_volatile(read: Value) {
    if is_plain_load(read) {
        read.set_volatile(true);
    } else if matches!(walk::intrinsic(read).as_deref(), Some("llvm.memcpy" | "llvm.memmove"))
        && !is_private(read.operand(1))
    {
        read.set_operand(3, Value::bool(true));
    }
}

/// These instructions, and those of all functions that they may call.
fn with_callees(instructions: &[Value]) -> Vec<Value> {
    let (mut all, mut seen, mut next) = (instructions.to_vec(), HashSet::new(), 0);
    while let Some(&instruction) = all.get(next) {
        all.extend(
            instruction.called_function().filter(|&it| seen.insert(it)).into_iter().flat_map(Value::instructions),
        );
        next += 1;
    }
    all
}

/// A loop, with its inner loops.
pub struct LoopBody<'a> {
    cfg: &'a Cfg,
    pub span: Loop,
    pub instructions: Vec<Value>,
}

impl<'a> LoopBody<'a> {
    pub fn all(cfg: &'a Cfg) -> impl Iterator<Item = Self> {
        cfg.loops.iter().map(move |&span| {
            let blocks = &cfg.blocks[span.header..=span.last];
            Self { cfg, span, instructions: blocks.iter().flat_map(|block| block.instructions()).collect() }
        })
    }

    /// Barriers bring fences with them. From source those are for one thread, as a sleep's is. In machine code they can
    /// also be releases.
    fn has_own_fence(&self, fences: &[Value], is_translated: bool) -> bool {
        let is_barrier = |&it: &Value| matches!(Primitive::of(it), Some(Primitive::Barrier | Primitive::WarpBarrier));
        let has_barrier = self.instructions.iter().any(is_barrier);
        let is_own = |fence: Value| match is_translated {
            true => {
                fence.ordering() == Ordering::LLVMAtomicOrderingSequentiallyConsistent || fence.has_scope("workgroup")
            }
            false => !fence.has_scope("singlethread"),
        };
        fences.iter().any(|&fence| !has_barrier || is_own(fence))
    }

    /// Whether the exit depends on memory, and the loop has a plain load that could be stale. The exit need not use that
    /// load itself, since its value may get there through memory.
    pub fn may_miss_a_write(&self) -> bool {
        let has_barrier = self.instructions.iter().any(|&it| Primitive::Barrier.is(it));
        let is_fresh = |load: Value| has_barrier && load.operand(0).ty().spir_space() == SpirSpace::SHARED;
        with_callees(&self.instructions).into_iter().any(|read| is_plain_load(read) && !is_fresh(read))
            && with_callees(&self.exit_dependences())
                .into_iter()
                .any(|it| it.is(LLVMLoad) && !is_private(it.operand(0)))
    }

    /// The loads and atomics of the loop that its exit depends on. Private memory is left out.
    pub fn reads_that_decide_exit(&self) -> Vec<Value> {
        let mut reads = self.exit_dependences();
        reads.retain(|&it| !it.is(LLVMStore) && walk::address(it).is_some_and(|address| !is_private(address)));
        reads
    }

    /// Whether these values are the same in each round.
    pub fn are_invariant(&self, mut work: Vec<Value>) -> bool {
        let mut seen = HashSet::new();
        while let Some(value) = work.pop() {
            if self.contains(value) && seen.insert(value) {
                if value.is(LLVMPHI) || walk::address(value).is_some() {
                    return false;
                }
                work.extend(value.operands());
            }
        }
        true
    }

    fn contains(&self, value: Value) -> bool {
        value.is_instruction() && self.cfg.index(value.block()).is_some_and(|block| self.span.contains(block))
    }

    /// The loop's instructions that its exit depends on, through data, control flow or private memory.
    fn exit_dependences(&self) -> Vec<Value> {
        let leaves = |&block: &usize| self.cfg.successors[block].iter().any(|&next| !self.span.contains(next));
        let mut blocks: Vec<_> = (self.span.header..=self.span.last).filter(leaves).collect();
        let (mut seen, mut seen_blocks, mut found) = (HashSet::new(), HashSet::new(), Vec::new());
        let (mut values, mut writes) = (Vec::new(), PrivateWrites::of(&self.instructions));
        loop {
            if let Some(block) = blocks.pop() {
                if self.span.contains(block) && seen_blocks.insert(block) {
                    values.extend(self.cfg.blocks[block].terminator().and_then(Value::condition));
                    blocks.extend(self.control_dependences(block));
                }
                continue;
            }
            let Some(value) = values.pop() else { return found };
            if !self.contains(value) || !seen.insert(value) {
                continue;
            }
            found.push(value);
            values.extend(value.operands());
            match value.opcode() {
                Some(LLVMPHI) => {
                    blocks.extend(value.incoming().into_iter().filter_map(|(_, from)| self.cfg.index(from)))
                }
                Some(LLVMStore) => blocks.extend(self.cfg.index(value.block())),
                Some(LLVMLoad) => values.extend(writes.take(value.operand(0), is_indexed(value.operand(0)))),
                Some(LLVMCall) => values.extend(value.arguments().into_iter().flat_map(|it| writes.take(it, true))),
                _ => {}
            }
        }
    }

    /// The loop's blocks that `block` is control dependent on.
    fn control_dependences(&self, block: usize) -> Vec<usize> {
        let (mut reaches_block, mut work) = (vec![false; self.cfg.blocks.len()], vec![block]);
        while let Some(next) = work.pop() {
            if !std::mem::replace(&mut reaches_block[next], true) && next != self.span.header {
                work.extend(&self.cfg.predecessors[next]);
            }
        }
        let avoids_block = |&next: &usize| next == self.span.header || !reaches_block[next];
        let all = self.span.header..=self.span.last;
        all.filter(|&from| reaches_block[from] && self.cfg.successors[from].iter().any(avoids_block)).collect()
    }
}

/// The stores and calls that may write private memory, by the object and the pointer. `None` is any place in it.
struct PrivateWrites(HashMap<Value, HashMap<Option<Value>, Vec<Value>>>);

impl PrivateWrites {
    fn of(instructions: &[Value]) -> Self {
        let mut objects = HashMap::<_, HashMap<_, Vec<_>>>::new();
        for &write in instructions {
            let pointers = match write.opcode() {
                Some(LLVMStore) => vec![write.operand(1)],
                Some(LLVMCall) => write.arguments(),
                _ => continue,
            };
            for pointer in pointers.into_iter().filter(|&pointer| pointer.ty().is_pointer() && is_private(pointer)) {
                let place = (write.is(LLVMStore) && !is_indexed(pointer)).then_some(pointer);
                objects.entry(walk::base(pointer)).or_default().entry(place).or_default().push(write);
            }
        }
        Self(objects)
    }

    /// Removes those that a read through `pointer` may see.
    fn take(&mut self, pointer: Value, reads_anywhere: bool) -> Vec<Value> {
        let Some(places) = self.0.get_mut(&walk::base(pointer)) else { return Vec::new() };
        match reads_anywhere {
            true => std::mem::take(places).into_values().flatten().collect(),
            false => [None, Some(pointer)].iter().filter_map(|place| places.remove(place)).flatten().collect(),
        }
    }
}

pub fn is_private(pointer: Value) -> bool {
    walk::base(pointer).ty().spir_space() == SpirSpace::PRIVATE
}

fn is_indexed(pointer: Value) -> bool {
    let mut steps = std::iter::successors(Some(pointer), |&it| (it != walk::base(it)).then(|| it.operand(0)));
    steps.any(|step| step.is(LLVMGetElementPtr) && !step.operands()[1..].iter().all(|index| index.is_constant()))
}

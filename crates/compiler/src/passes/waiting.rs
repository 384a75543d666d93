//! Finds loops that wait for another warp with a plain load, and makes that load volatile.
//!
//! Such code has a data race, but works on AMD: a fence, a sleep or an `asm volatile` in the loop makes its compiler
//! repeat the load. Our devices' compilers do not see all of those, and the CPU lets other warps run only at a poll.

use std::collections::HashSet;

use anyhow::Result;

use super::{Unit, primitives::Primitive, space, walk};
use crate::ir::{Cfg, Loop, Opcode::*, Ordering, Value};

pub fn run(unit: &mut Unit) -> Result<()> {
    for function in unit.module.definitions() {
        let cfg = Cfg::new(function);
        for body in Body::all(&cfg).filter(Body::has_own_fence) {
            let loads = body.deciding_reads().into_iter().filter(|read| read.is(LLVMLoad) && !read.is_atomic());
            loads.filter(|load| !load.has_metadata("invariant.load")).for_each(|load| _ = load.set_volatile(true));
        }
    }
    Ok(())
}

/// A loop, with its inner loops.
pub struct Body<'a> {
    cfg: &'a Cfg,
    span: Loop,
    pub instructions: Vec<Value>,
}

impl<'a> Body<'a> {
    pub fn all(cfg: &'a Cfg) -> impl Iterator<Item = Self> {
        cfg.loops.iter().map(move |&span| {
            let blocks = &cfg.blocks[span.header..=span.last];
            Self { cfg, span, instructions: blocks.iter().flat_map(|block| block.instructions()).collect() }
        })
    }

    /// Barriers bring fences with them, but none of the strongest kind.
    fn has_own_fence(&self) -> bool {
        let is_barrier = |&it: &Value| matches!(Primitive::of(it), Some(Primitive::Barrier | Primitive::WarpBarrier));
        let has_barrier = self.instructions.iter().any(is_barrier);
        let counts = |it: Value| {
            it.is(LLVMFence) && (!has_barrier || it.ordering() == Ordering::LLVMAtomicOrderingSequentiallyConsistent)
        };
        // Unoptimised code has its fences in small functions.
        let callees: HashSet<_> = self.instructions.iter().filter_map(|call| call.called_function()).collect();
        callees.into_iter().flat_map(Value::instructions).chain(self.instructions.iter().copied()).any(counts)
    }

    /// The loads and atomics of the loop that have a say in when it ends. Private memory is left out.
    pub fn deciding_reads(&self) -> Vec<Value> {
        let leaves = |&block: &usize| self.cfg.successors[block].iter().any(|&next| !self.span.contains(next));
        let mut reads = self.sources(Vec::new(), (self.span.header..=self.span.last).filter(leaves).collect());
        reads.retain(|&it| !it.is(LLVMStore) && walk::address(it).is_some_and(|address| !is_private(address)));
        reads
    }

    /// Whether these values are the same in each round.
    pub fn keeps(&self, mut work: Vec<Value>) -> bool {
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

    /// The loop's instructions on which these values depend, and the way through and out of these blocks.
    fn sources(&self, mut values: Vec<Value>, mut blocks: Vec<usize>) -> Vec<Value> {
        let (mut seen, mut seen_blocks, mut found) = (HashSet::new(), HashSet::new(), Vec::new());
        loop {
            if let Some(block) = blocks.pop() {
                if self.span.contains(block) && seen_blocks.insert(block) {
                    values.extend(self.cfg.blocks[block].terminator().and_then(Value::condition));
                    blocks.extend(self.ways_past(block));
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
                Some(LLVMPHI) => blocks.extend(value.incoming().into_iter().filter_map(|way| self.cfg.index(way.1))),
                Some(LLVMStore) => blocks.extend(self.cfg.index(value.block())),
                Some(LLVMLoad) if is_private(value.operand(0)) => {
                    let feeds = |store: &&Value| store.is(LLVMStore) && may_overlap(store.operand(1), value.operand(0));
                    values.extend(self.instructions.iter().filter(feeds));
                }
                _ => {}
            }
        }
    }

    /// The blocks at whose end a round can turn away from `block`.
    fn ways_past(&self, block: usize) -> Vec<usize> {
        let (mut before, mut work) = (HashSet::from([block]), vec![block]);
        while let Some(next) = work.pop() {
            if next != self.span.header {
                work.extend(self.cfg.predecessors[next].iter().filter(|&&earlier| before.insert(earlier)));
            }
        }
        let turns_away = |next: &usize| *next == self.span.header || !before.contains(next);
        let all = self.span.header..=self.span.last;
        all.filter(|way| before.contains(way) && self.cfg.successors[*way].iter().any(turns_away)).collect()
    }
}

fn is_private(pointer: Value) -> bool {
    walk::base(pointer).ty().address_space() == space::PRIVATE
}

fn may_overlap(one: Value, other: Value) -> bool {
    let is_indexed = |pointer: Value| {
        let mut steps = std::iter::successors(Some(pointer), |&it| (it != walk::base(it)).then(|| it.operand(0)));
        steps.any(|step| step.is(LLVMGetElementPtr) && !step.operands()[1..].iter().all(|index| index.is_constant()))
    };
    one == other || (walk::base(one) == walk::base(other) && (is_indexed(one) || is_indexed(other)))
}

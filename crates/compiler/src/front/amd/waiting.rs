//! Finds the loads that a wave may spin on.
//!
//! A load of global memory mostly says so by bypassing the caches. One of shared memory looks like any other, as does
//! one that code for a single compute unit (`-mcumode`) shares with its block.

use std::collections::HashSet;

use super::finish::Placeholder;
use crate::{
    ir::{Builder, Cfg, Loop, Opcode::*, Ordering, Value},
    passes::{space, walk},
};

/// Makes those loads volatile. This must come before any pass that merges loads across a loop's header, and again
/// once addresses and spilled values are resolved.
pub fn mark(kernel: Value) {
    let cfg = Cfg::new(kernel);
    for &each in &cfg.loops {
        let body = Body::new(&cfg, each);
        let leaves = |&block: &usize| cfg.successors[block].iter().any(|&next| !each.contains(next));
        let exits = (each.header..=each.last).filter(leaves);
        let deciding = body.sources(exits.filter_map(|block| cfg.blocks[block].terminator()?.condition()).collect());
        for load in deciding.into_iter().filter(|value| value.is(LLVMLoad) && !is_private(value.operand(0))) {
            let pointer = load.operand(0);
            if body.sleeps || (body.only_reads() && body.keeps(pointer)) {
                // The first look is often in front of the loop.
                let looks = pointer.users().into_iter().filter(|user| user.is(LLVMLoad));
                looks.for_each(acquire);
            } else if may_be_shared(pointer) {
                load.set_volatile(true);
            }
        }
    }
}

/// What was awaited must be read after the wait, even if it was read before.
fn acquire(load: Value) {
    load.set_volatile(true);
    if !load.next().is_some_and(|next| next.is(LLVMFence)) {
        Builder::after(load).fence(Ordering::LLVMAtomicOrderingAcquire).set_scope("workgroup");
    }
}

struct Body {
    instructions: HashSet<Value>,
    writes: Vec<Value>,
    sleeps: bool,
}

impl Body {
    fn new(cfg: &Cfg, each: Loop) -> Self {
        let all: Vec<_> = cfg.blocks[each.header..=each.last].iter().flat_map(|block| block.instructions()).collect();
        let writes = all.iter().copied().filter(|&it| walk::address(it).is_some() && !it.is(LLVMLoad)).collect();
        let sleeps = all.iter().any(|&instruction| Placeholder::Sleep.is(instruction));
        Self { instructions: all.into_iter().collect(), writes, sleeps }
    }

    /// AMD's compiler would have taken a plain load of a fixed address out of such a loop.
    fn only_reads(&self) -> bool {
        self.writes.iter().filter_map(|&write| walk::address(write)).all(is_private)
    }

    /// Whether a value is the same in each round.
    fn keeps(&self, value: Value) -> bool {
        !self.sources(vec![value]).iter().any(|source| source.is(LLVMPHI) || source.is(LLVMLoad))
    }

    /// The loop's instructions on which these values depend.
    fn sources(&self, mut work: Vec<Value>) -> Vec<Value> {
        let (mut seen, mut found) = (HashSet::new(), Vec::new());
        while let Some(value) = work.pop() {
            if !self.instructions.contains(&value) || !seen.insert(value) {
                continue;
            }
            found.push(value);
            work.extend(value.operands());
            if value.is(LLVMPHI) {
                work.extend(value.incoming().into_iter().filter_map(|(_, from)| from.terminator()?.condition()));
            } else if value.is(LLVMLoad) && is_private(value.operand(0)) {
                work.extend(self.writes.iter().filter(|&&spill| walk::address(spill) == Some(value.operand(0))));
            }
        }
        found
    }
}

fn is_private(pointer: Value) -> bool {
    walk::base(pointer).ty().address_space() == space::PRIVATE
}

/// An address that is not resolved yet may still turn out to be private.
fn may_be_shared(pointer: Value) -> bool {
    let base = walk::base(pointer);
    let is_open = Placeholder::Global.is(base) || Placeholder::Flat.is(base);
    !is_open && [space::SHARED, space::GENERIC].contains(&base.ty().address_space())
}

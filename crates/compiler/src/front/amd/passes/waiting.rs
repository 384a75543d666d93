//! Finds the loads that a wave may spin on, and keeps its lanes together until the wait is over.
//!
//! A load of global memory mostly says so by bypassing the caches. One of shared memory looks like any other, as does
//! one that code for a single compute unit (`-mcumode`) shares with its block. An invariant load that the compiler left in
//! a loop must have been volatile too. Any other load that decides when a loop ends may be a wait too, since
//! an `asm volatile` leaves no trace.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::Translation;
use crate::{
    ir::{Cfg, Opcode::*, SpirSpace, Value},
    passes::{
        lock_step,
        waiting::{self, LoopBody, is_private},
        walk,
    },
    primitive::Primitive,
};

/// Fences the loops that may still spin on a plain load after [`mark`].
pub fn add_periodic_fences(&mut Translation { kernel, .. }: &mut Translation) -> Result<()> {
    let cfg = Cfg::new(kernel);
    let possible_waits = LoopBody::all(&cfg).filter(LoopBody::may_miss_a_write);
    waiting::add_periodic_fences(&cfg, &possible_waits.map(|body| body.span).collect::<Vec<_>>());
    Ok(())
}

/// Makes the loads of waits volatile, and puts a warp barrier after each wait.
pub fn mark(&mut Translation { kernel, is_cu_mode, .. }: &mut Translation) -> Result<()> {
    let (cfg, mut waits) = (Cfg::new(kernel), HashSet::new());
    for body in LoopBody::all(&cfg) {
        let sleeps = body.instructions.iter().any(|&instruction| Primitive::Sleep.is(instruction));
        let writes_global = body.instructions.iter().any(|&it| !it.is(LLVMLoad) && may_be_global(it));
        for read in body.reads_that_decide_exit() {
            let (pointer, is_repeated) = (read.operand(0), body.are_invariant(read.operands()));
            let was_not_hoisted = is_repeated && (is_cu_mode || !writes_global);
            if !read.is(LLVMLoad) {
                waits.extend(is_repeated.then_some(read));
            } else if sleeps || read.is_volatile() || may_be_shared(pointer) || was_not_hoisted {
                // The first load is often in front of the loop.
                let loads = pointer.users().into_iter().filter(|user| user.is(LLVMLoad));
                waits.extend(loads.map(|load| load.set_volatile(true)));
            } else {
                waits.insert(read);
            }
        }
    }
    if waits.is_empty() {
        return Ok(());
    }
    waits.extend(branches_to_joins(&cfg, &waits));
    // What was awaited must be read after the wait, also by lanes that did not wait and by those that read it before.
    let is_wait = |instruction| {
        let is_wait = waits.contains(&instruction);
        (is_wait || walk::address(instruction).is_some_and(|address| !is_private(address))).then_some(is_wait)
    };
    lock_step::separate(kernel, is_wait, |this, earlier| earlier && !this);
    Ok(())
}

/// The branches to where lanes that waited meet those that did not. A barrier before that holds only the former.
fn branches_to_joins(cfg: &Cfg, waits: &HashSet<Value>) -> Vec<Value> {
    let waiting: BTreeSet<_> = waits.iter().filter_map(|wait| cfg.index(wait.block())).collect();
    let leads_to_join = |&block: &usize| {
        let last_wait = waiting.range(..=block).next_back();
        last_wait.is_some_and(|&wait| cfg.successors[block].iter().any(|&next| cfg.immediate_dominator[next] < wait))
    };
    (0..cfg.blocks.len()).filter(leads_to_join).filter_map(|block| cfg.blocks[block].terminator()).collect()
}

fn may_be_global(access: Value) -> bool {
    walk::address(access)
        .is_some_and(|at| [SpirSpace::GLOBAL, SpirSpace::GENERIC].contains(&walk::base(at).ty().spir_space()))
}

/// An address that is not resolved yet may still turn out to be private.
fn may_be_shared(pointer: Value) -> bool {
    let base = walk::base(pointer);
    let is_open = Primitive::GlobalAddress.is(base) || Primitive::FlatAddress.is(base);
    !is_open && [SpirSpace::SHARED, SpirSpace::GENERIC].contains(&base.ty().spir_space())
}

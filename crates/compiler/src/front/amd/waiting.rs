//! Finds the loads that a wave may spin on, and keeps its lanes together until the wait is over.
//!
//! A load of global memory mostly says so by bypassing the caches. One of shared memory looks like any other, as does
//! one that code for a single compute unit (`-mcumode`) shares with its block.

use std::collections::HashSet;

use super::finish::Placeholder;
use crate::{
    ir::{Cfg, Opcode::*, Value},
    passes::{lock_step, space, waiting::Body, walk},
};

/// This must come before any pass that merges loads across a loop's header, and again once addresses and spilled
/// values are resolved.
pub fn mark(kernel: Value, has_one_unit: bool) {
    let (cfg, mut waits) = (Cfg::new(kernel), HashSet::new());
    for body in Body::all(&cfg) {
        let sleeps = body.instructions.iter().any(|&instruction| Placeholder::Sleep.is(instruction));
        for read in body.deciding_reads() {
            let (pointer, is_repeated) = (read.operand(0), body.keeps(read.operands()));
            if !read.is(LLVMLoad) {
                waits.extend(is_repeated.then_some(read));
            } else if sleeps || (is_repeated && (has_one_unit || read.is_volatile() || may_be_shared(pointer))) {
                // The first look is often in front of the loop.
                let looks = pointer.users().into_iter().filter(|user| user.is(LLVMLoad));
                waits.extend(looks.map(|load| load.set_volatile(true)));
            } else if may_be_shared(pointer) {
                read.set_volatile(true);
            }
        }
    }
    if waits.is_empty() {
        return;
    }
    // What was awaited must be read after the wait, also by lanes that did not wait and by those that read it before.
    let is_wait = |instruction| {
        let address = walk::address(instruction)?;
        (walk::base(address).ty().address_space() != space::PRIVATE).then(|| waits.contains(&instruction))
    };
    lock_step::separate(kernel, is_wait, |this, earlier| earlier && !this);
}

/// An address that is not resolved yet may still turn out to be private.
fn may_be_shared(pointer: Value) -> bool {
    let base = walk::base(pointer);
    let is_open = Placeholder::Global.is(base) || Placeholder::Flat.is(base);
    !is_open && [space::SHARED, space::GENERIC].contains(&base.ty().address_space())
}

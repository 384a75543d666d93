//! Adds the releases for a block that leave no trace in machine code.
//!
//! A compute unit serves its waves' accesses in order. So in code whose blocks stay on one, which is all of gfx9's,
//! `*data = 1; __threadfence_block(); flag = 1;` is just two stores. Other GPUs reach shared and global memory by different
//! paths. So a write that another wave may be polling for gets a fence, if a write to the other memory may precede it.

use anyhow::Result;

use super::{Accesses, Translation, order};
use crate::{
    ir::{Builder, Cfg, Opcode, Ordering, Value},
    passes::lock_step,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Fence,
    /// The memories that it may write, and those whose earlier writes it may release.
    Write {
        memories: Accesses,
        releases: Accesses,
    },
}

pub fn add(&mut Translation { kernel, is_cu_mode, .. }: &mut Translation) -> Result<()> {
    if !is_cu_mode {
        return Ok(());
    }
    let marks = order::marks_with_concurrent(kernel, &Cfg::new(kernel));
    let step_of = |instruction: Value| match marks.get(&instruction) {
        Some(&(accesses, concurrent)) => {
            let written = Accesses::MEMORIES.into_iter().filter(|&memory| accesses.writes(memory));
            let polled = written.clone().filter(|&memory| concurrent.intersects(memory & Accesses::POLL));
            Some(Step::Write { memories: written.collect(), releases: polled.map(Accesses::complement).collect() })
        }
        None => instruction.is(Opcode::LLVMFence).then_some(Step::Fence),
    };
    let conflict = |this, earlier| match (this, earlier) {
        (Step::Write { releases, .. }, Step::Write { memories, .. }) => releases.intersects(memories),
        (this, _) => this == Step::Fence,
    };
    for mark in lock_step::conflicts(kernel, step_of, conflict).into_iter().filter(|it| !it.is(Opcode::LLVMFence)) {
        Builder::before(mark).fence(Ordering::LLVMAtomicOrderingRelease).set_scope("workgroup");
    }
    Ok(())
}

//! Keeps the order of a wave's accesses to memory.
//!
//! On AMD's hardware all lanes finish one access before any starts the next, so `__syncwarp` leaves no trace in machine
//! code. Other compilers reorder and merge one thread's accesses, and NVIDIA's lanes drift apart. So each access is
//! translated with a mark in front, and in exact mode each mark becomes a warp barrier. Otherwise a mark becomes one only
//! if its access conflicts with an earlier one that no barrier has ordered. Addresses play no part in that.
//! A fence speaks for the whole wave, and so conflicts with every access.
//!
//! A barrier holds only the lanes that reach it. Where lanes take a branch by themselves, what they skip therefore
//! counts as one access of the whole wave:
//!
//! ```text
//! *p = -1;                     *p = -1;
//! if (found) *p = id;    =>    barrier; if (found) *p = id;
//! x = *p;                      barrier; x = *p;
//! ```

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use bitflags::bitflags;

use super::{Translation, branches::PerLane, phases::Phases};
use crate::{
    ir::{Builder, Cfg, Opcode, Value},
    passes::lock_step,
    primitive::Primitive,
};

bitflags! {
    /// A set of kinds of access.
    #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct Accesses: u32 {
        const SHARED_READ = 1;
        const SHARED_POLL = 1 << 1;
        const SHARED_ADD = 1 << 2;
        const SHARED_WRITE = 1 << 3;
        const GLOBAL_READ = 1 << 4;
        const GLOBAL_POLL = 1 << 5;
        const GLOBAL_ADD = 1 << 6;
        const GLOBAL_WRITE = 1 << 7;

        const SHARED = 0x0f;
        const GLOBAL = 0xf0;
        const READ = 0x11;
        /// A read that may have been volatile or atomic in the source, and so may be meant to see another wave's write.
        const POLL = 0x22;
        /// An atomic addition whose result is not used. The order of two cannot be seen.
        const ADD = 0x44;
        const WRITE = 0x88;
    }
}

impl Accesses {
    pub(super) const MEMORIES: [Self; 2] = [Self::SHARED, Self::GLOBAL];

    /// Marks the place of an access.
    pub fn mark(self, builder: &Builder) -> Value {
        Primitive::AccessMark.call(builder, &[Value::i32(self.bits())])
    }

    pub(super) fn of(instruction: Value) -> Option<Self> {
        let bits = Primitive::AccessMark.is(instruction).then(|| instruction.operand(0).as_u64())??;
        Some(Self::from_bits_retain(bits as u32))
    }

    fn conflicts_with(self, other: Self) -> bool {
        Self::MEMORIES.into_iter().any(|memory| {
            let both = (self | other) & memory;
            self.intersects(memory)
                && other.intersects(memory)
                && !Self::READ.contains(both)
                && !Self::ADD.contains(both)
        })
    }

    /// Whether it may change this memory.
    pub(super) fn writes(self, memory: Self) -> bool {
        self.intersects(memory & (Self::ADD | Self::WRITE))
    }

    /// A poll is a plain read if no other wave can be writing. `concurrent` is what those may be doing.
    fn beside(self, concurrent: Self) -> Self {
        let is_steady = |memory: &Self| !concurrent.writes(*memory);
        let settled =
            Self::MEMORIES.into_iter().filter(|memory| self.intersects(*memory & Self::POLL)).filter(is_steady);
        settled.fold(self, |accesses, memory| (accesses - (memory & Self::POLL)) | (memory & Self::READ))
    }
}

/// What a mark must come after, and what it leaves for later ones to come after.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    starts: Accesses,
    leaves: Accesses,
}

/// Turns every mark into a barrier, and puts one in front of each fence.
pub fn keep_all(&mut Translation { kernel, .. }: &mut Translation) -> Result<()> {
    for step in kernel.instructions().into_iter().filter(|&it| Primitive::AccessMark.is(it) || it.is(Opcode::LLVMFence))
    {
        Primitive::WarpBarrier.call(&Builder::before(step), &[]);
    }
    remove_marks(kernel);
    Ok(())
}

fn remove_marks(kernel: Value) {
    kernel.instructions().into_iter().filter(|&it| Primitive::AccessMark.is(it)).for_each(Value::erase);
}

/// The accesses of each mark, and those that other waves of the block may be making at the same time.
pub fn marks_with_concurrent(kernel: Value, cfg: &Cfg) -> HashMap<Value, (Accesses, Accesses)> {
    let marks: Vec<_> = kernel.instructions().into_iter().filter_map(|it| Some((it, Accesses::of(it)?))).collect();
    let (phases, mut in_phase) = (Phases::new(cfg), HashMap::<_, Accesses>::new());
    marks.iter().for_each(|&(mark, accesses)| *in_phase.entry(phases.of(mark)).or_default() |= accesses);
    marks.into_iter().map(|(mark, accesses)| (mark, (accesses, in_phase[&phases.of(mark)]))).collect()
}

/// Turns the marks that have something to order into barriers, and removes the others.
pub fn keep_needed(kernel: Value, branches: &[PerLane]) {
    let cfg = Cfg::new(kernel);
    let (mut steps, mut in_block) = (HashMap::new(), vec![Accesses::empty(); cfg.blocks.len()]);
    let settled =
        marks_with_concurrent(kernel, &cfg).into_iter().map(|(mark, (own, others))| (mark, own.beside(others)));
    let fences = kernel.instructions().into_iter().filter(|it| it.is(Opcode::LLVMFence));
    for (mark, accesses) in settled.chain(fences.map(|fence| (fence, Accesses::WRITE))) {
        steps.insert(mark, Step { starts: accesses, leaves: accesses });
        cfg.index(mark.block()).inspect(|&block| in_block[block] |= accesses);
    }
    let mut add =
        |builder: Builder, starts, leaves| steps.insert(Accesses::empty().mark(&builder), Step { starts, leaves });
    let at_end = |block: usize| Builder::before(cfg.blocks[block].terminator().expect("the block is complete"));
    for &PerLane { from, skip } in branches {
        let skipped = skipped_blocks(&cfg, from, skip).into_iter().map(|block| in_block[block]).collect();
        add(at_end(from), skipped, Accesses::empty());
        add(Builder::at_start(cfg.blocks[skip]), Accesses::empty(), skipped);
    }
    // If a loop needs no barrier inside, the one for earlier accesses is hoisted in front of it.
    for each in &cfg.loops {
        let inside: Accesses = in_block[each.header..=each.last].iter().copied().collect();
        if !inside.conflicts_with(inside) {
            for &from in cfg.predecessors[each.header].iter().filter(|&&from| !each.contains(from)) {
                add(at_end(from), inside, Accesses::empty());
            }
        }
    }
    lock_step::separate(
        kernel,
        |it| steps.get(&it).copied(),
        |this, earlier| this.starts.conflicts_with(earlier.leaves),
    );
    remove_marks(kernel);
}

/// The blocks that other lanes may run while one waits at `skip`.
fn skipped_blocks(cfg: &Cfg, from: usize, skip: usize) -> HashSet<usize> {
    let (mut found, mut work) = (HashSet::new(), cfg.successors[from].clone());
    while let Some(block) = work.pop() {
        if block != skip && found.insert(block) {
            work.extend(&cfg.successors[block]);
        }
    }
    found
}

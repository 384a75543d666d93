//! Drops the fences that stand for gfx9's waits, where no write to global memory can come before one unfenced.

use anyhow::Result;

use super::{Accesses, Translation};
use crate::ir::{Cfg, Opcode, Ordering, Value};

/// The metadata that marks such a fence.
pub const IF_WRITTEN: &str = "hipze.if_written";

/// Which later accesses could still be seen before the wave's earlier writes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum PassedBy {
    Nothing,
    Loads,
    /// Loads, and also writes as the host sees them.
    WritesOutside,
    Any,
}

/// Which accesses could pass earlier writes in spite of this fence. `None` for all but fences of the device or the system.
fn limit_of(instruction: Value) -> Option<PassedBy> {
    let is_total = || instruction.ordering() == Ordering::LLVMAtomicOrderingSequentiallyConsistent;
    match instruction.is(Opcode::LLVMFence) {
        true if instruction.has_scope("") => Some(if is_total() { PassedBy::Nothing } else { PassedBy::Loads }),
        true if instruction.has_metadata(IF_WRITTEN) => Some(PassedBy::WritesOutside),
        _ => None,
    }
}

fn after(instruction: Value, state: PassedBy) -> PassedBy {
    let writes =
        Accesses::of(instruction).is_some_and(|it| it.intersects(Accesses::GLOBAL_WRITE | Accesses::GLOBAL_ADD));
    if writes { PassedBy::Any } else { limit_of(instruction).map_or(state, |limit| state.min(limit)) }
}

pub fn drop_needless(&mut Translation { kernel, .. }: &mut Translation) -> Result<()> {
    let cfg = Cfg::new(kernel);
    let at_start = |at_end: &[PassedBy], block: usize| {
        cfg.predecessors[block].iter().map(|&from| at_end[from]).max().unwrap_or(PassedBy::Nothing)
    };
    let (mut at_end, mut changed) = (vec![PassedBy::Nothing; cfg.blocks.len()], true);
    while std::mem::take(&mut changed) {
        for (index, block) in cfg.blocks.iter().enumerate() {
            let state = block.instructions().into_iter().fold(at_start(&at_end, index), |state, it| after(it, state));
            changed |= std::mem::replace(&mut at_end[index], state) != state;
        }
    }
    for (index, block) in cfg.blocks.iter().enumerate() {
        let mut state = at_start(&at_end, index);
        for instruction in block.instructions() {
            let next = after(instruction, state);
            if std::mem::replace(&mut state, next) == next && instruction.has_metadata(IF_WRITTEN) {
                instruction.erase();
            }
        }
    }
    Ok(())
}

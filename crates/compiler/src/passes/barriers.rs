//! Marks the barriers that need order only shared memory, because no path to them has touched global memory since a
//! barrier that ordered it. A fence for global memory is costly on Intel's GPUs.

use anyhow::Result;

use super::{Unit, walk};
use crate::{
    ir::{Cfg, Opcode, SpirSpace, Value},
    primitive::Primitive,
};

/// The metadata that marks such a barrier.
pub const SHARED_ONLY: &str = "hipze.shared_only";

pub fn run(unit: &mut Unit) -> Result<()> {
    for (kernel, _) in unit.kernels() {
        let cfg = Cfg::new(kernel);
        mark(&cfg, Primitive::Barrier);
        mark(&cfg, Primitive::WarpBarrier);
    }
    Ok(())
}

fn mark(cfg: &Cfg, kind: Primitive) {
    // Whether global memory is touched and not yet ordered at the end of each block.
    let (mut open, mut changed) = (vec![false; cfg.blocks.len()], true);
    while std::mem::take(&mut changed) {
        for (index, block) in cfg.blocks.iter().enumerate() {
            let mut pending = cfg.predecessors[index].iter().any(|&from| open[from]);
            for instruction in block.instructions() {
                match Primitive::of(instruction) {
                    Some(barrier) if barrier == kind => match std::mem::take(&mut pending) {
                        true => instruction.clear_metadata(SHARED_ONLY),
                        false => _ = instruction.set_metadata(SHARED_ONLY, &[]),
                    },
                    Some(Primitive::Barrier) => pending = false,
                    _ => pending |= may_touch_global(instruction),
                }
            }
            changed |= std::mem::replace(&mut open[index], pending) != pending;
        }
    }
}

fn may_touch_global(instruction: Value) -> bool {
    match walk::address(instruction) {
        Some(_) if instruction.has_metadata("invariant.load") => false,
        Some(address) => matches!(address.ty().spir_space(), SpirSpace::GLOBAL | SpirSpace::GENERIC),
        None => {
            instruction.is(Opcode::LLVMFence)
                || instruction.called_function().is_some_and(|callee| !callee.is_declaration())
        }
    }
}

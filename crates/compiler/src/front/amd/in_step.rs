//! Removes the warp barriers that have nothing to order.
//!
//! Machine code does not show which accesses to shared memory were volatile, so each that may be one, flat
//! accesses among them, gets a barrier in front. One is not needed between two reads, or between two updates that
//! return nothing. `global_order` does this job for global memory.

use std::collections::HashMap;

use crate::{
    ir::{Cfg, Value},
    passes::primitives::Primitive,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    None,
    Read,
    /// An atomic addition whose result is not used. Their order cannot be seen.
    Add,
    Write,
}

impl Access {
    /// What stands for both, as the access before another.
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, only) | (only, Self::None) => only,
            _ if self == other => self,
            _ => Self::Write,
        }
    }
}

/// `barriers` has the access that follows each.
pub fn prune(kernel: Value, barriers: &HashMap<Value, Access>) {
    let cfg = Cfg::new(kernel);
    let sets = |&instruction: &Value| {
        let is_barrier = || Primitive::of(instruction) == Some(Primitive::Barrier);
        Some((instruction, barriers.get(&instruction).copied().or_else(|| is_barrier().then_some(Access::None))?))
    };
    let steps: Vec<Vec<_>> =
        cfg.blocks.iter().map(|block| block.instructions().iter().filter_map(sets).collect()).collect();
    // The last access at the end of each block.
    let mut last = vec![Access::None; steps.len()];
    let at_start = |last: &[Access], block: usize| {
        cfg.predecessors[block].iter().map(|&from| last[from]).fold(Access::None, Access::or)
    };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in 0..steps.len() {
            let access = steps[block].last().map_or_else(|| at_start(&last, block), |step| step.1);
            changed |= std::mem::replace(&mut last[block], access) != access;
        }
    }
    for (block, steps) in steps.iter().enumerate() {
        let mut earlier = at_start(&last, block);
        for &(barrier, access) in steps {
            let conflicts = earlier != Access::None && earlier.or(access) == Access::Write;
            if access != Access::None && !conflicts {
                barrier.erase();
            }
            earlier = access;
        }
    }
}

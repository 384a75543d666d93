//! Thread frontiers: a sub-group always runs the earliest block at which any of its lanes waits.
//!
//! That reconverges lanes as soon as can be, in any reducible function, and keeps uniform branches as they are.
//! In `if (lane < 8) A; else B; C`, lanes may wait at B while A runs, and at C while B runs: those are the frontiers of
//! A and of B. That of C is empty, so it runs with all lanes. With a uniform condition, all three are empty.

use std::collections::BTreeSet;

use crate::ir::Cfg;

pub struct Frontier {
    /// For each block, the later blocks at which lanes may wait while it runs. Where there are none, all lanes run.
    pub waiting: Vec<BTreeSet<usize>>,
}

impl Frontier {
    pub(super) fn new(cfg: &Cfg) -> Self {
        Self { waiting: vec![BTreeSet::new(); cfg.blocks.len()] }
    }

    /// The blocks at which lanes may be, once `block` has sent its own to `targets`.
    pub fn after(&self, block: usize, targets: &[usize]) -> BTreeSet<usize> {
        self.waiting[block].iter().chain(targets).copied().collect()
    }

    /// Whether lanes may reach a block at different times and then run it together.
    pub fn is_join(&self, cfg: &Cfg, block: usize) -> bool {
        cfg.predecessors[block].iter().any(|&source| self.waiting[source].contains(&block))
    }

    /// Passes the frontier on along each way out of a block, skipping it included. Tells whether that changed any.
    pub(super) fn advance(&mut self, cfg: &Cfg, block: usize, diverges: bool) -> bool {
        let targets = &cfg.successors[block];
        let mut changed = false;
        for taken in targets.chunks(if diverges { targets.len() } else { 1 }).chain([&[][..]]) {
            let mut places = self.after(block, taken);
            if let Some(next) = places.pop_first() {
                let before = self.waiting[next].len();
                self.waiting[next].extend(places);
                changed |= self.waiting[next].len() != before;
            }
        }
        changed
    }
}

//! Divides a kernel at its block-wide barriers. Two waves of a block can be at two places at once only if those are in
//! one phase.
//!
//! In `A; barrier; B`, A and B are two phases. In `loop { A; barrier; B }` they are one, since B leads to A without a
//! barrier. If waves could meet at different barriers, the whole kernel is one phase.

use std::collections::{HashMap, HashSet};

use petgraph::unionfind::UnionFind;

use crate::{
    ir::{Cfg, Opcode, Value},
    primitive::Primitive,
};

pub struct Phases {
    /// The stretch of each instruction. One starts at each block, and after each barrier.
    stretches: HashMap<Value, usize>,
    joined: UnionFind<usize>,
}

impl Phases {
    pub fn new(cfg: &Cfg) -> Self {
        let (mut stretches, mut count) = (HashMap::new(), cfg.blocks.len());
        let (mut last_stretches, mut barrier_blocks) = (Vec::new(), Vec::new());
        for (index, block) in cfg.blocks.iter().enumerate() {
            let mut stretch = index;
            for instruction in block.instructions() {
                if Primitive::Barrier.is(instruction) {
                    barrier_blocks.push(index);
                    (stretch, count) = (count, count + 1);
                }
                stretches.insert(instruction, stretch);
            }
            last_stretches.push(stretch);
        }
        let mut joined = UnionFind::new(count);
        for (&stretch, targets) in last_stretches.iter().zip(&cfg.successors) {
            targets.iter().for_each(|&target| _ = joined.union(stretch, target));
        }
        if barrier_blocks.windows(2).any(|pair| may_meet_at(cfg, pair[0], pair[1])) {
            (1..count).for_each(|stretch| _ = joined.union(0, stretch));
        }
        Self { stretches, joined }
    }

    /// `None` for an instruction that cannot be reached.
    pub fn of(&self, instruction: Value) -> Option<usize> {
        self.stretches.get(&instruction).map(|&stretch| self.joined.find(stretch))
    }
}

/// Whether one wave may pass by the block `first`, and wait in `second` for another that does not.
fn may_meet_at(cfg: &Cfg, mut first: usize, second: usize) -> bool {
    let mut conditions = Vec::new();
    while !cfg.dominates(first, second) {
        first = cfg.immediate_dominator[first];
        conditions.extend(cfg.blocks[first].terminator().and_then(Value::condition));
    }
    may_differ_between_waves(conditions)
}

fn may_differ_between_waves(mut values: Vec<Value>) -> bool {
    let mut seen = HashSet::new();
    while let Some(value) = values.pop() {
        if !value.is_instruction() || !seen.insert(value) {
            continue;
        }
        let is_own = matches!(
            Primitive::of(value),
            Some(Primitive::ThreadIdx | Primitive::LocalId | Primitive::Lane | Primitive::Clock)
        );
        if is_own || value.is_atomic() || (value.is(Opcode::LLVMLoad) && value.is_volatile()) {
            return true;
        }
        values.extend(value.operands());
    }
    false
}

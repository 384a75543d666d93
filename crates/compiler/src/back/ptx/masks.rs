//! Finds the lanes that take part in each sub-group operation.
//!
//! NVIDIA's lanes need not run in step, so an operation names those that it waits for. They are the lanes that the
//! CPU device would have active there: a divergent branch splits its mask by a ballot, and a join takes back the
//! mask of the block where the lanes parted.
//!
//! ```text
//! if (lane < 8) x = shuffle(x);    =>    low = ballot(all, lane < 8); if (lane < 8) x = shuffle(low, x);
//! y = shuffle(x);                        y = shuffle(all, x);
//! ```

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result};

use super::{
    hoisting,
    primitives::{WARP_SIZE, ballot},
};
use crate::{
    divergence::{self, Divergence, Model},
    ir::{Builder, Module, Opcode, Type, Value},
    primitive::Primitive,
};

fn operations(function: Value) -> Vec<Value> {
    function
        .instructions()
        .into_iter()
        .filter(|&call| Primitive::of(call).is_some_and(Primitive::is_warp_operation))
        .collect()
}

/// Masks do not cross calls, so each function that leads to such an operation is inlined into its kernel.
pub fn inline_users(module: &Module) {
    let mut work: Vec<_> =
        module.definitions().into_iter().filter(|&function| !operations(function).is_empty()).collect();
    let mut seen = std::collections::HashSet::new();
    while let Some(function) = work.pop() {
        if function.is_used() && seen.insert(function) {
            work.extend(
                function.with_attributes(&["alwaysinline"]).calls().into_iter().map(|call| call.block().function()),
            );
        }
    }
}

/// Each sub-group operation of the module, with its mask.
pub fn find(module: &Module) -> Result<Vec<(Value, Value)>> {
    let kernels: Vec<_> =
        module.definitions().into_iter().filter(|&function| !operations(function).is_empty()).collect();
    if kernels.is_empty() {
        return Ok(Vec::new());
    }
    anyhow::ensure!(kernels.iter().all(|kernel| !kernel.is_used()), "recursion is not supported");
    divergence::normalize(module)?;
    for &kernel in &kernels {
        if hoisting::hoist_barriers(&Masks::new(kernel).splitting_branches()) {
            // A piece that only branches joins the test in front of it, so that its accesses need a mere predicate.
            kernel.run_passes("simplifycfg")?;
            divergence::normalize_function(kernel)?;
        }
    }
    if !kernels.iter().all(|&kernel| Masks::new(kernel).is_structured(kernel)) {
        module.run_passes("function(unify-loop-exits,structurizecfg)", None)?;
        divergence::normalize(module)?;
    }
    let mut found = Vec::new();
    for kernel in kernels {
        let mut masks = Masks::new(kernel);
        for operation in operations(kernel) {
            let block = masks.divergence.cfg.index(operation.block()).context("a block is unreachable")?;
            found
                .push((operation, masks.of(block).context("the lanes of a sub-group operation cannot be determined")?));
        }
    }
    Ok(found)
}

/// Where a block's lanes come from.
enum Source {
    /// All that have not left the kernel, which the hardware does not wait for.
    All,
    /// They are those of an earlier block.
    Same(usize),
    /// They came together, along one edge or another.
    Edges,
}

struct Masks {
    divergence: Divergence,
    masks: HashMap<usize, Value>,
    /// The lanes that take the true side of each divergent branch.
    taken: HashMap<usize, Value>,
}

impl Masks {
    fn new(kernel: Value) -> Self {
        Self {
            divergence: Divergence::new(kernel, WARP_SIZE, Model::Hardware),
            masks: HashMap::new(),
            taken: HashMap::new(),
        }
    }

    fn only_returns(&self, block: usize) -> bool {
        let cfg = &self.divergence.cfg;
        let is_empty =
            cfg.blocks[block].first().is_some_and(|first| first.is(Opcode::LLVMRet) || first.is(Opcode::LLVMBr));
        is_empty && cfg.successors[block].iter().all(|&next| next > block && self.only_returns(next))
    }

    /// The divergent branches whose two sides both stay in the kernel and in their loop.
    fn splitting_branches(&self) -> Vec<Value> {
        let Divergence { cfg, diverges, .. } = &self.divergence;
        let splits = |&block: &usize| {
            let stays = |side: usize| cfg.loop_of[side] == cfg.loop_of[block] && !self.only_returns(side);
            diverges[block] && matches!(cfg.successors[block][..], [a, b] if a != b && stays(a) && stays(b))
        };
        (0..cfg.blocks.len()).filter(splits).filter_map(|block| cfg.blocks[block].terminator()).collect()
    }

    /// `None` for a join that only some of the lanes that parted come to.
    fn source(&self, block: usize) -> Option<Source> {
        let Divergence { cfg, frontier, .. } = &self.divergence;
        if frontier.waiting[block].iter().all(|&place| self.only_returns(place)) {
            return Some(Source::All);
        }
        if !frontier.is_join(cfg, block) {
            return Some(Source::Edges);
        }
        let mut dominators = std::iter::successors(Some(cfg.immediate_dominator[block]), |&up| {
            (up != 0).then(|| cfg.immediate_dominator[up])
        });
        let split_block = dominators.find(|&up| cfg.loop_of[up] == cfg.loop_of[block])?;
        let (mut seen, mut work) = (BTreeSet::from([block]), cfg.successors[split_block].clone());
        while let Some(next) = work.pop() {
            if seen.insert(next) && !self.only_returns(next) {
                (split_block < next && next < block).then_some(())?;
                work.extend(&cfg.successors[next]);
            }
        }
        Some(Source::Same(split_block))
    }

    /// Whether each mask that the kernel needs has a source.
    fn is_structured(&self, kernel: Value) -> bool {
        let cfg = &self.divergence.cfg;
        let mut work: Vec<_> =
            operations(kernel).into_iter().filter_map(|operation| cfg.index(operation.block())).collect();
        let mut seen = BTreeSet::new();
        while let Some(block) = work.pop() {
            match seen.insert(block).then(|| self.source(block)) {
                Some(None) => return false,
                Some(Some(Source::Same(earlier))) => work.push(earlier),
                Some(Some(Source::Edges)) => work.extend(&cfg.predecessors[block]),
                Some(Some(Source::All)) | None => {}
            }
        }
        true
    }

    fn of(&mut self, block: usize) -> Option<Value> {
        if let Some(&mask) = self.masks.get(&block) {
            return Some(mask);
        }
        let mask = match self.source(block)? {
            Source::All => Type::i32().all_ones(),
            Source::Same(earlier) => self.of(earlier)?,
            Source::Edges => {
                let phi = Builder::before(self.divergence.cfg.blocks[block].first()?).phi(Type::i32(), &[]);
                self.masks.insert(block, phi);
                for from in self.divergence.cfg.predecessors[block].clone() {
                    phi.add_incoming(self.along(from, block)?, self.divergence.cfg.blocks[from]);
                }
                phi
            }
        };
        self.masks.insert(block, mask);
        Some(mask)
    }

    fn along(&mut self, from: usize, to: usize) -> Option<Value> {
        let mask = self.of(from)?;
        let targets = &self.divergence.cfg.successors[from];
        if !self.divergence.diverges[from] || targets[0] == targets[1] {
            return Some(mask);
        }
        let branch = self.divergence.cfg.blocks[from].terminator()?;
        let (builder, condition) = (Builder::before(branch), branch.condition()?);
        let taken = *self.taken.entry(from).or_insert_with(|| ballot(&builder, mask, condition));
        Some(if targets[0] == to { taken } else { builder.xor(mask, taken) })
    }
}

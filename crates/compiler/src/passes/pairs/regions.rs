//! Cuts the spans of a kernel in normal form into the regions that a warp runs one after another.

use super::{joint, spans::Spans};
use crate::ir::{Builder, Cfg, Loop, Value};

/// Consecutive blocks that threads enter only at the first. It has no part of a loop that it does not hold whole,
/// unless it lies inside that loop.
pub struct Region {
    pub first: usize,
    pub last: usize,
    /// The first block of a region that exactly the same threads come to. A span's head has itself.
    pub same_lanes_as: Option<usize>,
    /// It is one instruction that [`joint`] emits. Otherwise it is a stretch, which each half runs by itself.
    pub is_joint: bool,
}

pub struct Regions {
    pub cfg: Cfg,
    pub spans: Spans,
    pub all: Vec<Region>,
    /// For each loop, whether it is in a span and has a joint region, and so is repeated by the whole warp.
    has_joint: Vec<bool>,
}

impl Regions {
    /// Gives `None` if threads may part in a loop that has several entries. The blocks that it has split by then do no harm.
    pub fn cut(function: Value, has_whole_warps: bool) -> Option<Self> {
        // From the end, so that each split moves few instructions.
        for instruction in function.instructions().into_iter().rev().filter(|&it| joint::is_joint(it)) {
            for start in [instruction.next().expect("the block goes on"), instruction] {
                let block = start.block();
                let rest = block.split_before(start);
                Builder::at_end(block).branch(rest);
            }
        }
        let spans = if has_whole_warps { Spans::find(function)? } else { Spans::whole(function) };
        let cfg = Cfg::new(function);
        let is_joint: Vec<_> = cfg.blocks.iter().map(|block| block.first().is_some_and(joint::is_joint)).collect();
        let in_span: Vec<_> = cfg.blocks.iter().map(|block| spans.head_of.contains_key(block)).collect();
        let has_joint = |each: &Loop| in_span[each.header] && is_joint[each.header..=each.last].contains(&true);
        let mut this = Self { has_joint: cfg.loops.iter().map(has_joint).collect(), cfg, spans, all: Vec::new() };
        for (block, &is_joint) in is_joint.iter().enumerate().filter(|&(block, _)| in_span[block]) {
            if !is_joint && this.all.last().is_some_and(|open| this.can_extend(open, block)) {
                this.all.last_mut().expect("one is open").last = block;
            } else {
                let same_lanes_as = this.same_lanes_as(block);
                this.all.push(Region { first: block, last: block, same_lanes_as, is_joint });
            }
        }
        Some(this)
    }

    /// The loop of the whole warp that starts at a block.
    pub fn loop_at(&self, block: usize) -> Option<Loop> {
        self.warp_loop_of(block).filter(|each| each.header == block)
    }

    /// What an edge out of a region sets. Its target names the flag that says whether a thread waits
    /// there, unless that is known. Each phi names its own next value.
    pub fn variables_of(&self, block: usize) -> Vec<Value> {
        let region = self.all.binary_search_by_key(&block, |region| region.first);
        let flag =
            region.is_ok_and(|at| self.all[at].same_lanes_as.is_none()).then(|| self.cfg.blocks[block].as_value());
        flag.into_iter().chain(self.cfg.blocks[block].phis()).collect()
    }

    /// The innermost loop around a block that the whole warp repeats.
    fn warp_loop_of(&self, block: usize) -> Option<Loop> {
        let mut around = std::iter::successors(self.cfg.loop_of[block], |&inner| self.cfg.loops[inner].parent);
        around.find(|&index| self.has_joint[index]).map(|index| self.cfg.loops[index])
    }

    /// The head of a block's span.
    pub fn head_of(&self, block: usize) -> Option<usize> {
        self.cfg.index(*self.spans.head_of.get(&self.cfg.blocks[block])?)
    }

    fn can_extend(&self, open: &Region, block: usize) -> bool {
        !open.is_joint
            && open.last + 1 == block
            && self.head_of(block) == self.head_of(open.first)
            && self.warp_loop_of(block) == self.warp_loop_of(open.first)
            && self.cfg.dominates(open.first, block)
    }

    /// The nearest region in the same loop that dominates a block, if no edge from there on passes the block by.
    fn same_lanes_as(&self, block: usize) -> Option<usize> {
        if self.head_of(block) == Some(block) {
            return Some(block);
        } else if self.loop_at(block).is_some() {
            return None;
        }
        let dominators = std::iter::successors(Some(block), |&it| (it != 0).then(|| self.cfg.immediate_dominator[it]));
        let is_head = |at: usize| self.all.binary_search_by_key(&at, |region| region.first).is_ok();
        let earlier =
            dominators.skip(1).find(|&at| is_head(at) && self.warp_loop_of(at) == self.warp_loop_of(block))?;
        self.cfg.successors[earlier..block].iter().flatten().all(|&to| earlier < to && to <= block).then_some(earlier)
    }
}

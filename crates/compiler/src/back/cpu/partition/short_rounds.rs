//! Finds the blocks of a large loop that must stay together, because a round through them is too short to pay for a call.
//!
//! In `while (…) { A; if (rare) HUGE; B; }` those are A and B. They stay in the caller with their values in registers, and
//! only a round that runs HUGE calls parts. An interpreter's loop, whose many cases are all short, stays whole.

use std::collections::{BTreeMap, HashMap};

use crate::{
    ir::{Block, Opcode, Value},
    passes::walk,
};

/// A round with fewer instructions is short.
const SHORT: usize = 1000;
/// So many of a block's accesses to variables cost nothing. With more, the variables do not fit in registers.
const FREE_ACCESSES: usize = 256;
const NEVER: usize = usize::MAX / 4;

/// Whether each block is on a short round of a loop that has at least `large` instructions.
pub fn find(blocks: &[Block], large: usize) -> Vec<bool> {
    let index: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
    // What follows a suspension's return is the block at which it resumes.
    let targets = |(at, block): (usize, &Block)| match &block.successors()[..] {
        [] => vec![at + 1],
        targets => targets.iter().map(|target| index[target]).collect(),
    };
    let successors: Vec<Vec<usize>> = blocks.iter().enumerate().map(targets).collect();
    let edges = successors.iter().zip(0..).flat_map(|(targets, at)| targets.iter().map(move |&target| (target, at)));
    let loops: BTreeMap<_, _> = edges.filter(|(header, last)| header <= last).collect();
    let size = |&(header, last): &(usize, usize)| blocks[header..=last].iter().map(|it| it.instructions().len()).sum();
    let (large, small): (Vec<_>, Vec<_>) = loops.into_iter().partition(|it| large <= size(it));

    let mut is_short = vec![false; blocks.len()];
    for (header, last) in large {
        let work: Vec<_> = blocks[header..=last].iter().map(|&block| work(block)).collect();
        let onward = |at: usize| successors[header + at].iter().filter(move |&&to| header + at < to && to <= last);
        // The least work of a round in front of each block, and from its start on.
        let (mut before, mut after) = (vec![NEVER; work.len()], vec![NEVER; work.len()]);
        before[0] = 0;
        for at in 0..work.len() {
            onward(at).for_each(|to| before[to - header] = before[to - header].min(before[at] + work[at]));
        }
        for at in (0..work.len()).rev() {
            let ends = successors[header + at].contains(&header).then_some(0);
            after[at] = work[at] + onward(at).map(|to| after[to - header]).chain(ends).min().unwrap_or(NEVER);
            is_short[header + at] |= before[at] + after[at] < SHORT;
        }
    }
    for (header, last) in small {
        if is_short[header..=last].contains(&true) {
            is_short[header..=last].fill(true);
        }
    }
    is_short
}

fn work(block: Block) -> usize {
    let is_free = |&it: &Value| walk::address(it).is_some_and(|address| address.is(Opcode::LLVMAlloca));
    let instructions = block.instructions();
    instructions.len() - instructions.iter().filter(|it| is_free(it)).take(FREE_ACCESSES).count()
}

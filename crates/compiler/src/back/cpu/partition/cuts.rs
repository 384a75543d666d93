//! Chooses where a function's parts begin: outside loops if that can be, and where few values are live.
//!
//! The blocks of a widened function lie in the order in which they run, and those of a loop are adjacent. So a value is
//! taken to be live from its first mention to its last, and a loop to reach from a branch's target down to that branch.

use std::{collections::HashMap, ops::Range};

use super::short_rounds;
use crate::ir::{Block, Builder, Opcode, Value};

/// The usual number of instructions in a part.
const USUAL: Range<usize> = 1000..3000;
/// A part may have so many, to keep a function or a loop whole.
pub const MOST: usize = 8000;

/// Where the code from a cut to the next goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    Caller,
    Part,
}

/// Gives the block that follows each cut, and splits blocks for that. The entry block stays in the caller.
pub fn make(function: Value) -> HashMap<Block, Home> {
    let blocks = function.blocks().split_off(1);
    let marked: Vec<_> = blocks.iter().zip(short_rounds::find(&blocks, MOST - USUAL.start)).collect();
    let mut cuts = HashMap::new();
    for stretch in marked.chunk_by(|left, right| left.1 == right.1) {
        let (&first, is_short) = stretch[0];
        let instructions: Vec<_> = stretch.iter().flat_map(|(block, _)| block.instructions()).collect();
        if is_short || instructions.len() < USUAL.start {
            cuts.insert(first, Home::Caller);
        } else {
            // From the end, so that each instruction moves once.
            let later = choose(&instructions).into_iter().rev().map(block_from);
            cuts.extend(later.chain([first]).map(|block| (block, Home::Part)));
        }
    }
    cuts
}

/// The instructions in front of which to cut.
fn choose(instructions: &[Value]) -> Vec<Value> {
    let count = instructions.len();
    let (loops, live) = (overlaps(loops(instructions), count), overlaps(live_ranges(instructions), count));
    let (mut cuts, mut start) = (Vec::new(), 0);
    while count - start > MOST {
        let possible = (start + USUAL.start..count).filter(|&at| !instructions[at].is(Opcode::LLVMPHI));
        // By rank: the fewest loops, a part of the usual size, the fewest live values, and no block to split.
        let cost = |&at: &usize| (loops[at], (at - start) / USUAL.end, live[at], instructions[at].previous().is_some());
        start = possible.take(MOST - USUAL.start).min_by_key(cost).expect("a terminator is no phi");
        cuts.push(instructions[start]);
    }
    cuts
}

fn block_from(first: Value) -> Block {
    let head = first.block();
    if first.previous().is_some() {
        Builder::at_end(head).branch(head.split_before(first));
    }
    first.block()
}

/// The positions of the first and the last instruction.
type Span = (usize, usize);

fn loops(instructions: &[Value]) -> Vec<Span> {
    let (mut starts, mut loops) = (HashMap::new(), Vec::new());
    for (at, instruction) in instructions.iter().enumerate() {
        if instruction.previous().is_none() {
            starts.insert(instruction.block(), at);
        }
        if instruction.next().is_none() {
            loops.extend(instruction.successors().iter().filter_map(|target| Some((*starts.get(target)?, at))));
        }
    }
    loops
}

fn live_ranges(instructions: &[Value]) -> Vec<Span> {
    let mut ranges = HashMap::new();
    for (at, &instruction) in instructions.iter().enumerate() {
        if !(instruction.is(Opcode::LLVMStore) && instruction.operand(0).is_undef()) {
            for value in instruction.operands().into_iter().filter(|it| it.is_instruction()).chain([instruction]) {
                ranges.entry(value).or_insert((at, at)).1 = at;
            }
        }
    }
    ranges.into_values().collect()
}

/// How many of the spans a cut in front of each position would divide.
fn overlaps(spans: Vec<Span>, count: usize) -> Vec<i32> {
    let mut sums = vec![0; count + 1];
    for (first, last) in spans {
        sums[first + 1] += 1;
        sums[last + 1] -= 1;
    }
    (1..sums.len()).for_each(|at| sums[at] += sums[at - 1]);
    sums
}

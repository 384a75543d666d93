//! Chooses where a function's parts begin: outside loops if that can be, and where few values are live.
//!
//! The blocks of a widened function lie in the order in which they run, and those of a loop are adjacent. So a value is
//! taken to be live from its first mention to its last, and a loop to reach from a branch's target down to that branch.

use std::{collections::HashMap, ops::Range};

use crate::ir::{Block, Builder, Opcode, Value};

/// The usual number of instructions in a part.
const USUAL: Range<usize> = 1000..3000;
/// A part may have so many, to keep a function or a loop whole.
pub const MOST: usize = 8000;

/// Splits blocks where needed, and gives the first block of each part but the first. The entry block is in none.
pub fn make(function: Value) -> Vec<Block> {
    let instructions: Vec<_> = function.blocks()[1..].iter().flat_map(|block| block.instructions()).collect();
    let count = instructions.len();
    let (loops, live) = (overlaps(loops(&instructions), count), overlaps(live_ranges(&instructions), count));
    let (mut cuts, mut start) = (Vec::new(), 0);
    while count - start > MOST {
        let possible = (start + USUAL.start..count).filter(|&at| !instructions[at].is(Opcode::LLVMPHI));
        let cost = |&at: &usize| (loops[at], (at - start) / USUAL.end, live[at], instructions[at].previous().is_some());
        start = possible.take(MOST - USUAL.start).min_by_key(cost).expect("a terminator is no phi");
        cuts.push(instructions[start]);
    }
    // From the end, so that each instruction moves once.
    let mut starts: Vec<_> = cuts.into_iter().rev().map(block_from).collect();
    starts.reverse();
    starts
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

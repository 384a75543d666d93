//! Moves warp barriers out of short divergent branches. A barrier of the whole warp costs nothing where NVIDIA's
//! assembler knows the lanes to be together. One of some lanes needs a vote and a test, and ends that knowledge.
//!
//! ```text
//! if (c) { x = *p; barrier; *q = x; }    =>    if (c) x = *p;  barrier;  if (c) *q = x;
//! ```
//!
//! The other lanes then wait only for code without loops or calls, so none can be held for ever.

use std::collections::HashSet;

use crate::{
    ir::{Block, Builder, Opcode, Value},
    passes::walk,
    primitive::Primitive,
};

/// A warp that skips the branch has to skip each piece of it.
const MOST_BARRIERS: usize = 8;
const MOST_BLOCKS: usize = 32;

/// Returns whether it moved any. The branches are in the order of the control flow, and none leaves a loop: lanes do
/// that at different times, and a barrier behind the loop waits for them all.
pub fn hoist_barriers(branches: &[Value]) -> bool {
    let mut has_moved = false;
    // Inner branches come first, and hand their barriers to those around them.
    for &branch in branches.iter().rev() {
        for side in 0..2 {
            for (before, barrier) in pieces(branch, side).unwrap_or_default() {
                hoist(branch, side, &before, barrier);
                has_moved = true;
            }
        }
    }
    has_moved
}

/// The barriers that all lanes on one side of a branch reach, each with the instructions since the last.
fn pieces(branch: Value, side: usize) -> Option<Vec<(Vec<Value>, Value)>> {
    let first = branch.successors()[side];
    (first.predecessors() == [branch.block()] && first.phis().is_empty()).then_some(())?;
    let (mut found, mut before) = (Vec::new(), Vec::new());
    let (mut passed, mut ahead) = (HashSet::<Block>::new(), vec![first]);
    while let Some(index) =
        ahead.iter().position(|&block| block == first || block.predecessors().iter().all(|from| passed.contains(from)))
    {
        let block = ahead.remove(index);
        for instruction in block.instructions() {
            if Primitive::WarpBarrier.is(instruction) && ahead.is_empty() {
                found.push((std::mem::take(&mut before), instruction));
            } else if may_wait(instruction)
                || instruction.is(Opcode::LLVMRet)
                || instruction.is(Opcode::LLVMUnreachable)
            {
                return None;
            } else {
                before.push(instruction);
            }
        }
        (passed.insert(block) && passed.len() <= MOST_BLOCKS && found.len() <= MOST_BARRIERS).then_some(())?;
        for next in block.successors() {
            if !ahead.contains(&next) {
                ahead.push(next);
            }
        }
    }
    Some(found)
}

fn may_wait(instruction: Value) -> bool {
    instruction.is(Opcode::LLVMCall) && walk::intrinsic(instruction).is_none_or(|name| name.contains("barrier"))
}

/// The branch ends up behind the barrier, and a copy of it skips `before`.
fn hoist(branch: Value, side: usize, before: &[Value], barrier: Value) {
    let (head, last) = (branch.block(), barrier.block());
    let (joined, rest) = (head.split_before(branch), last.split_before(barrier));
    let skip = Builder::at_end(head).insert(branch.duplicate());
    skip.set_successor(1 - side, joined);
    branch.set_successor(side, rest);
    Builder::at_end(last).branch(joined);
    Builder::before(branch).insert(barrier.unlink());

    let inside: HashSet<_> = before.iter().copied().collect();
    for &value in before {
        let later: Vec<_> = value.users().into_iter().filter(|user| !inside.contains(user)).collect();
        if !later.is_empty() {
            let phi = Builder::at_start(joined).phi(value.ty(), &[(value, last), (value.ty().poison(), head)]);
            later.into_iter().for_each(|user| user.replace_operand(value, phi));
        }
    }
}

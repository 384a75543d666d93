//! Refuses the split barriers of gfx12 that could hang here, and removes the signals of the others.
//!
//! On AMD a wave arrives at `s_barrier_signal`, and goes on until `s_barrier_wait`. Here it arrives only at the wait,
//! which is a whole barrier. That differs only if the wave waits in between for one that has passed the barrier:
//!
//! ```text
//! signal();
//! if (wave == 0) while (!*flag) {}
//! wait();
//! if (wave == 1) *flag = 1;
//! ```

use anyhow::Result;

use super::{Unit, refuse, waiting::LoopBody};
use crate::{
    ir::{Cfg, Value},
    primitive::Primitive,
};

const PROBLEM: &str = "a loop that polls memory between s_barrier_signal and s_barrier_wait is not supported";

pub fn run(unit: &mut Unit) -> Result<()> {
    let mut errors = Vec::new();
    for signal in Primitive::BarrierSignal.calls(&unit.module) {
        let cfg = Cfg::new(signal.block().function());
        let is_reached = blocks_before_wait(&cfg, signal);
        let polls = |body: &LoopBody| {
            // Unoptimised code loads each address from the stack, so none is known to be invariant.
            let is_repeated = |read: Value| !unit.optimise || body.are_invariant(read.operands());
            let is_poll = |read: Value| (read.is_atomic() || read.is_volatile()) && is_repeated(read);
            body.reads_that_decide_exit().into_iter().any(is_poll)
        };
        let has_signal = |body: &LoopBody| body.instructions.contains(&signal);
        if LoopBody::all(&cfg).any(|body| is_reached[body.span.header] && !has_signal(&body) && polls(&body)) {
            errors.push(refuse::error_at(signal, PROBLEM));
        }
        signal.erase();
    }
    refuse::fail_on(errors)
}

/// For each block, whether a path leads from the signal to its start without a barrier.
fn blocks_before_wait(cfg: &Cfg, signal: Value) -> Vec<bool> {
    let is_wait = |instruction| Primitive::Barrier.is(instruction);
    let waits_at_once = std::iter::successors(Some(signal), |it| it.next()).any(is_wait);
    let start = cfg.index(signal.block()).filter(|_| !waits_at_once);
    let mut work = start.map_or_else(Vec::new, |block| cfg.successors[block].clone());
    let mut is_reached = vec![false; cfg.blocks.len()];
    while let Some(block) = work.pop() {
        if !std::mem::replace(&mut is_reached[block], true)
            && !cfg.blocks[block].instructions().into_iter().any(is_wait)
        {
            work.extend(&cfg.successors[block]);
        }
    }
    is_reached
}

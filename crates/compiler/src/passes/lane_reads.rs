//! Makes shuffles of `readlane`, which on AMD also reads a lane that is not active.
//!
//! A shuffle cannot do that. So it moves up to where its operands were computed, and where more lanes are active:
//!
//! ```text
//! sum = scan(x);                                    sum = scan(x); total = shuffle(sum, 63);
//! if (lane == 0) *out = readlane(sum, 63);    =>    if (lane == 0) *out = total;
//! ```

use anyhow::Result;

use super::Unit;
use crate::{
    ir::{Builder, Cfg, Value},
    primitive::Primitive,
};

pub fn run(unit: &mut Unit) -> Result<()> {
    for (kernel, _) in unit.kernels() {
        let cfg = Cfg::new(kernel);
        for read in Primitive::ReadLane.calls_in(kernel) {
            let place = earliest_place(&cfg, read).unwrap_or(read);
            read.replace(Primitive::Shuffle.call(&Builder::before(place), &read.arguments()));
        }
    }
    Ok(())
}

/// The end of the earliest block that has both operands. It is in no loop that the read is not in, since lanes leave
/// that in different rounds.
fn earliest_place(cfg: &Cfg, read: Value) -> Option<Value> {
    let own = cfg.index(read.block())?;
    let operands = read.arguments().into_iter().filter(|operand| operand.is_instruction());
    let definitions: Vec<_> = operands.filter_map(|operand| cfg.index(operand.block())).collect();
    let dominators = std::iter::successors(Some(own), |&block| (block != 0).then(|| cfg.immediate_dominator[block]));
    let has_operands = |&block: &usize| definitions.iter().all(|&definition| cfg.dominates(definition, block));
    let is_in_same_loops = |&block: &usize| cfg.loops_around(block).all(|each| each.contains(own));
    cfg.blocks[dominators.skip(1).take_while(has_operands).filter(is_in_same_loops).last()?].terminator()
}

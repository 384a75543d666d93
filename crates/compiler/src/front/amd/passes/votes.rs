//! The ballots and shuffles that all lanes make together.

use anyhow::Result;

use super::Translation;
use crate::{ir::Builder, primitive::Primitive};

/// While all lanes run together, a vote on a constant is a constant.
pub fn fold_constants(&mut Translation { module, .. }: &mut Translation) -> Result<()> {
    module.run_passes("function(sccp,instsimplify)", None)?;
    for vote in [Primitive::Ballot, Primitive::BallotHigh, Primitive::AnyLane]
        .iter()
        .flat_map(|kind| kind.calls_in_all_lanes(module))
    {
        if let Some(all) = vote.operand(0).as_i64() {
            vote.replace(vote.ty().const_int(all as u64));
        }
    }
    module.run_passes("function(early-cse,adce)", None)
}

/// Makes ordinary ballots and shuffles of those that are left, which later passes may neither merge nor move.
pub fn lower(&mut Translation { module, wave_size, .. }: &mut Translation) -> Result<()> {
    for any in Primitive::AnyLane.calls(module) {
        let builder = Builder::before(any);
        let halves = [Primitive::Ballot, Primitive::BallotHigh].into_iter().take(wave_size as usize / 32);
        let lanes = halves.map(|half| half.call(&builder, &any.arguments())).reduce(|low, high| builder.or(low, high));
        any.replace(builder.is_not_zero(lanes.expect("a wave has lanes")));
    }
    Primitive::pin_calls_in_all_lanes(module);
    Ok(())
}

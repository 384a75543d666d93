//! Refuses a shuffle that plainly reaches past lane 31, in source that was built only for GPUs with warps of 64.
//!
//! There, `warp.h` passes each shuffle's lane or distance to a marker. A value counts if it is a constant, or the first
//! of a loop, as in `for (int offset = 32; offset; offset /= 2) sum += __shfl_down(sum, offset);`.

use anyhow::Result;

use super::{Unit, refuse};
use crate::ir::{Opcode, Value};

const MARKER: &str = "__hipze_wave64_shuffle";

const PROBLEM: &str =
    "this shuffle reaches past lane 31: the source was built for warps of 64, and warpSize is 32 here";

pub fn run(unit: &mut Unit) -> Result<()> {
    let calls = unit.module.calls_of(MARKER);
    refuse::fail_on(
        calls.iter().filter(|&&call| is_wide(call)).map(|&call| refuse::error_at(call, PROBLEM)).collect(),
    )?;
    calls.into_iter().for_each(Value::erase);
    Ok(())
}

fn is_wide(call: Value) -> bool {
    let is_past = |value: Value| value.as_u64().is_some_and(|lane| (32..64).contains(&lane));
    let reach = call.operand(0);
    // Behind a further branch, the shuffle may skip that value.
    let is_in_body = || call.block() == reach.block() || call.block().predecessors() == [reach.block()];
    is_past(reach) || reach.is(Opcode::LLVMPHI) && is_in_body() && reach.operands().into_iter().any(is_past)
}

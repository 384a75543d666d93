//! Refuses a shuffle that plainly reaches past lane 31, in source that was built only for GPUs with warps of 64.
//!
//! There, `warp.h` passes each shuffle's lane or distance to a marker. A value counts if it is a constant, or the first
//! of a loop, as in `for (int offset = 32; offset; offset /= 2) sum += __shfl_down(sum, offset);`. A constant one that
//! stands alone behind a branch may be meant for other GPUs, so it only ends a kernel that reaches it.

use anyhow::Result;
use hipze_code_object::convention::Fault;

use super::{Unit, refuse};
use crate::{
    ir::{Builder, Opcode, Value},
    primitive::Primitive,
};

const MARKER: &str = "__hipze_wave64_shuffle";

const PROBLEM: &str =
    "this shuffle reaches past lane 31: the source was built for warps of 64, and warpSize is 32 here";

pub fn run(unit: &mut Unit) -> Result<()> {
    let calls = unit.module.calls_of(MARKER);
    let is_plain = |call: Value| {
        let is_narrow_neighbour = |other: &Value| other.block() == call.block() && !is_past(other.operand(0));
        call.block() == call.block().function().entry() || calls.iter().any(is_narrow_neighbour)
    };
    let refused = calls.iter().filter(|&&call| starts_past(call) || is_past(call.operand(0)) && is_plain(call));
    refuse::fail_on(refused.map(|&call| refuse::error_at(call, PROBLEM)).collect())?;
    for call in calls {
        if is_past(call.operand(0)) {
            Primitive::Fault.call(&Builder::before(call), &[Value::i32(Fault::WideShuffle as u32)]);
        }
        call.erase();
    }
    Ok(())
}

fn is_past(lane: Value) -> bool {
    lane.as_u64().is_some_and(|lane| (32..64).contains(&lane))
}

/// Behind a further branch in the loop, the shuffle may skip the first value.
fn starts_past(call: Value) -> bool {
    let reach = call.operand(0);
    let is_in_body = || call.block() == reach.block() || call.block().predecessors() == [reach.block()];
    reach.is(Opcode::LLVMPHI) && is_in_body() && reach.operands().into_iter().any(is_past)
}

//! Makes a shuffle give 0 for a lane that is not active, as on AMD. Other GPUs give any value, and much code sums over a
//! warp after some of its threads have returned.
//!
//! | Where the shuffle is | Its source is tested against |
//! |---|---|
//! | Lanes may have returned, or taken another branch | A ballot |
//! | Elsewhere | The end of the block. A launch of whole warps gets a build without that test. |

use anyhow::Result;
use hipze_code_object::convention::WARP_SIZE;

use super::{Unit, is_kernel};
use crate::{
    divergence::{self, Divergence, Model},
    ir::{Builder, Value},
    primitive::Primitive,
};

pub fn run(unit: &mut Unit) -> Result<()> {
    // The translator and the pairing of lanes have seen to it.
    let is_done = unit.warp_size != WARP_SIZE || unit.is_translated();
    if is_done || Primitive::Shuffle.calls(&unit.module).is_empty() {
        return Ok(());
    }
    let copy = unit.module.duplicate();
    for (function, twin) in unit.module.definitions().into_iter().zip(copy.definitions()) {
        let calls = Primitive::Shuffle.calls_in(function);
        let known = if is_kernel(function) && !calls.is_empty() {
            have_all_lanes(twin, Primitive::Shuffle)?
        } else {
            Vec::new()
        };
        let mut ballot: Option<Value> = None;
        for (index, &shuffle) in calls.iter().enumerate() {
            let (users, builder, source) = (shuffle.users(), Builder::before(shuffle), shuffle.operand(1));
            let is_active = if known.get(index) == Some(&true) {
                has_thread(&builder, source)
            } else {
                let in_block = ballot.filter(|earlier| earlier.block() == shuffle.block());
                let active = in_block.unwrap_or_else(|| Primitive::Ballot.call(&builder, &[Value::bool(true)]));
                ballot = Some(active);
                let bit = builder.and(builder.lshr(active, source), Value::i32(1));
                builder.ne(bit, Value::i32(0))
            };
            let read = Builder::after(shuffle).select(is_active, shuffle, Value::i32(0));
            users.into_iter().for_each(|user| user.replace_operand(shuffle, read));
        }
    }
    Ok(())
}

/// For each call of a primitive in a kernel, whether every thread of the warp is there. It changes the kernel, so give it a copy.
pub(super) fn have_all_lanes(kernel: Value, primitive: Primitive) -> Result<Vec<bool>> {
    for id in kernel.instructions().into_iter().filter(|&it| Primitive::LocalId.is(it)) {
        // All that matters is that it differs between lanes.
        let builder = Builder::before(id);
        let lane = Primitive::Lane.call(&builder, &[]);
        id.replace(builder.mul(lane, lane));
    }
    let count = primitive.calls_in(kernel).len();
    divergence::normalize_function(kernel)?;
    let (calls, Divergence { cfg, frontier, .. }) =
        (primitive.calls_in(kernel), Divergence::new(kernel, WARP_SIZE, Model::Hardware));
    let has_all = |call: &Value| cfg.index(call.block()).is_some_and(|block| frontier.waiting[block].is_empty());
    Ok(if calls.len() == count { calls.iter().map(has_all).collect() } else { Vec::new() })
}

/// A kernel with shuffles is launched as one row.
fn has_thread(builder: &Builder, lane: Value) -> Value {
    let [id, size] = [Primitive::LocalId, Primitive::LocalSize].map(|it| it.call(builder, &[Value::i32(0)]));
    let thread = builder.or(builder.and(id, Value::i32(!(WARP_SIZE - 1))), lane);
    builder.or(builder.is_zero(Primitive::HasPartialWarp.call(builder, &[])), builder.ult(thread, size))
}

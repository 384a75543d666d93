//! The instructions through which the threads of a warp can see each other. Both halves come to each together.

use std::convert::Infallible;

use hipze_code_object::convention::WARP_SIZE;

use super::{Half, any};
use crate::{
    ir::{Block, Builder, Opcode, Value},
    passes::{waiting::is_private, walk},
    primitive::Primitive,
    tile::{SUMS, WORDS},
};

pub fn is_joint(instruction: Value) -> bool {
    match (Primitive::of(instruction), walk::address(instruction)) {
        (Some(primitive), _) => {
            primitive.is_warp_operation() || matches!(primitive, Primitive::Barrier | Primitive::Clock)
        }
        (_, Some(address)) => (instruction.is_atomic() || instruction.is_volatile()) && !is_private(address),
        _ => instruction.is(Opcode::LLVMFence) && !instruction.has_scope("singlethread"),
    }
}

/// Emits the one instruction of a block. `has_all_threads` says that no thread of the warp can be elsewhere.
pub fn emit(builder: &Builder, halves: &mut [Half; 2], block: Block, active: [Value; 2], has_all_threads: bool) {
    let old = block.first().expect("the block has its instruction");
    let operand = |index| halves.each_ref().map(|half| half.get(old.operand(index)));
    let once = || builder.insert(old.duplicate());
    let results = match Primitive::of(old) {
        Some(Primitive::Barrier) if !has_all_threads => [only_if(builder, any(builder, active), once); 2],
        Some(Primitive::Barrier | Primitive::WarpBarrier | Primitive::Clock) => [once(); 2],
        Some(Primitive::Ballot) => [ballot(builder, active[0], operand(0)[0]); 2],
        Some(Primitive::BallotHigh) => [ballot(builder, active[1], operand(0)[1]); 2],
        Some(Primitive::Shuffle) => {
            // As on AMD's hardware, a lane whose thread is not there gives 0.
            let values = [0, 1].map(|half| builder.select(active[half], operand(0)[half], Value::i32(0)));
            operand(1).map(|lane| shuffle(builder, values, lane))
        }
        Some(Primitive::FirstLane) => [first_lane(builder, operand(0), active); 2],
        Some(kind @ (Primitive::Tile | Primitive::Mfma)) => {
            tile(builder, kind, old, &(0..old.arguments().len()).map(operand).collect::<Vec<_>>())
        }
        _ if old.is(Opcode::LLVMFence) => [only_if(builder, builder.or(active[0], active[1]), once); 2],
        _ if old.is(Opcode::LLVMLoad) => poll(builder, old, operand(0), active),
        _ => [0, 1].map(|index| only_if(builder, active[index], || halves[index].copy(builder, old))),
    };
    for (half, result) in halves.iter_mut().zip(results) {
        half.values.insert(old, result);
    }
}

fn only_if(builder: &Builder, condition: Value, emit: impl FnOnce() -> Value) -> Value {
    let Ok(value) = builder.only_if(condition, || Ok::<_, Infallible>(emit()));
    value
}

fn ballot(builder: &Builder, is_active: Value, vote: Value) -> Value {
    Primitive::Ballot.call_in_all_lanes(builder, &[builder.freeze(builder.select(is_active, vote, Value::bool(false)))])
}

/// Reads both threads of the source's work-item. Where the lane's half is known, one of the two shuffles goes unused.
pub fn shuffle(builder: &Builder, values: [Value; 2], lane: Value) -> Value {
    let lane = builder.freeze(lane);
    let work_item = builder.and(lane, Value::i32(WARP_SIZE - 1));
    let [low, high] = values.map(|value| Primitive::Shuffle.call_in_all_lanes(builder, &[value, work_item]));
    builder.select(builder.is_zero(builder.and(lane, Value::i32(WARP_SIZE))), low, high)
}

/// The two threads of a work-item together have what a lane of a warp of 32 has.
fn tile(builder: &Builder, kind: Primitive, old: Value, operands: &[[Value; 2]]) -> [Value; 2] {
    let (a, b, sums) = (&operands[..WORDS / 2], &operands[WORDS..][..WORDS / 2], &operands[2 * WORDS..][..SUMS / 2]);
    let sums = [0, 1].into_iter().flat_map(|half| sums.iter().map(move |sum| sum[half]));
    let words = a.iter().chain(b).flatten().copied().chain(sums).map(|word| builder.freeze(word));
    let all = kind.call(builder, &words.chain(old.arguments().pop()).collect::<Vec<_>>());
    [0, SUMS / 2].map(|first| {
        let member = |index| (index < SUMS / 2).then_some((first + index) as u32);
        builder.shuffle(all, all, &(0..SUMS).map(member).collect::<Vec<_>>())
    })
}

fn first_lane(builder: &Builder, values: [Value; 2], active: [Value; 2]) -> Value {
    let [low, high] = active.map(|is_active| Primitive::Ballot.call_in_all_lanes(builder, &[is_active]));
    let is_high = builder.is_zero(low);
    let first = builder.apply("llvm.cttz", &[builder.select(is_high, high, low), Value::bool(false)]);
    let arguments = [builder.select(is_high, values[1], values[0]), builder.and(first, Value::i32(WARP_SIZE - 1))];
    Primitive::Shuffle.call_in_all_lanes(builder, &arguments)
}

/// All lanes of a warp that poll one address get one value, even while another warp writes it. So there is a second
/// load only for a second address.
fn poll(builder: &Builder, old: Value, [low, high]: [Value; 2], active: [Value; 2]) -> [Value; 2] {
    let load_if = |condition, address| {
        only_if(builder, condition, || {
            let load = old.duplicate();
            load.set_operand(0, address);
            builder.insert(load)
        })
    };
    let first = load_if(builder.or(active[0], active[1]), builder.select(active[0], low, high));
    let has_two = builder.select(builder.and(active[0], active[1]), builder.ne(low, high), Value::bool(false));
    [first, builder.select(has_two, load_if(has_two, high), first)]
}

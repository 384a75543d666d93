//! The exported functions, which run a group's sub-groups in turn from one suspension to the next.
//!
//! A group's state holds its shared variables, the point of each sub-group, and then each sub-group's frame. Where
//! nothing suspends, all sub-groups use the first frame.
//!
//! With two sub-groups and one barrier, the first round runs each up to the barrier, and the second runs each to its end.
//!
//! Every round but the first goes from the last sub-group to the first. A GPU's warps leave a barrier together, so there a
//! thread may read what a lower one will overwrite a little later, with no barrier between. Libraries have such code:
//! all threads read a pivot that thread 0 then replaces, or add up the counts of the threads before them.

use std::mem::size_of;

use hipze_code_object::{
    convention::MAX_BLOCK_THREADS,
    cpu_abi::{GroupShape, Launch, MISSED_BARRIER_ADDRESS, RUN_SYMBOL, STATE_ALIGN, STATE_BYTES_SYMBOL},
};

use super::{
    Lanes,
    suspend::{DONE, START, Suspension},
    widen::SubGroup,
    work_item::group_size,
};
use crate::ir::{AttributeSite, Builder, DeviceSpace, Module, Opcode, Type, Value};

const ALIGN: u64 = STATE_ALIGN as u64;

struct State {
    points: u64,
    frames: u64,
    /// From one frame to the next.
    stride: u64,
    /// Where the private variables start in a frame.
    private: u64,
}

pub fn export(
    module: &Module,
    sub_group: &SubGroup,
    name: &str,
    lanes: Lanes,
    shared_bytes: u64,
    checks_barriers: bool,
) {
    let points =
        if sub_group.suspends { u64::from(4 * MAX_BLOCK_THREADS / lanes.width).next_multiple_of(ALIGN) } else { 0 };
    let private = sub_group.spill_bytes.next_multiple_of(ALIGN);
    let frame = private + sub_group.private_bytes.next_multiple_of(ALIGN);
    let state = State {
        points: shared_bytes,
        frames: shared_bytes + points,
        stride: if sub_group.suspends { frame } else { 0 },
        private,
    };

    let state_bytes =
        module.add_function(&STATE_BYTES_SYMBOL.to_string_lossy(), Type::function(Type::i64(), &[Type::i32()], false));
    let builder = Builder::at_end(state_bytes.append_block(""));
    let last = builder.udiv(builder.sub(state_bytes.parameter(0), Value::i32(1)), Value::i32(lanes.width));
    builder.ret(Some(builder.add(
        builder.mul(builder.zext(last, Type::i64()), Value::i64(state.stride)),
        Value::i64(state.frames + frame),
    )));

    let pointer = Type::pointer(DeviceSpace::GENERIC);
    let signature = Type::function(Type::bool(), &[pointer, pointer, pointer, Type::bool()], false);
    let run = module.add_function(&RUN_SYMBOL.to_string_lossy(), signature);
    // The work has the kernel's name, for debuggers and profilers.
    let group = module.add_function(name, signature).make_internal().with_attributes(&["noinline"]);
    for function in [run, group] {
        function.add_attribute(AttributeSite::Result, "zeroext", 0).add_attribute(
            AttributeSite::Parameter(3),
            "zeroext",
            0,
        );
    }
    for (index, bytes) in [size_of::<Launch>(), size_of::<[u32; 3]>()].into_iter().enumerate() {
        let site = AttributeSite::Parameter(index);
        group.add_attribute(site, "dereferenceable", bytes as u64).add_attribute(site, "align", [8, 4][index]);
    }
    let builder = Builder::at_end(run.append_block(""));
    builder.ret(Some(builder.call(group, &run.parameters())));
    rounds(group, sub_group, lanes, &state, checks_barriers);
    for function in module.definitions() {
        function.with_attributes(&["nounwind"]).add_attribute(AttributeSite::Function, "uwtable", 2);
    }
}

/// Each round runs every sub-group that may go on. Those at a barrier may once none is left at a pause or in a waiting loop.
fn rounds(function: Value, sub_group: &SubGroup, lanes: Lanes, layout: &State, checks_barriers: bool) {
    let [launch, group, state, resumed] = function.parameters()[..] else {
        unreachable!("the signature has four parameters")
    };
    let [entry, round, visit, run, next, end, settled, exit] =
        ["entry", "round", "visit", "run", "next", "end", "settled", "exit"].map(|name| function.append_block(name));
    let (builder, word) = (Builder::at_end(entry), Type::i32());
    let sizes = [0, 1, 2].map(|dimension| group_size(&builder, launch, dimension));
    let work_items = builder.mul(builder.mul(sizes[0], sizes[1]), sizes[2]);
    let fresh = builder.not(resumed);
    let last = builder.and(builder.sub(work_items, Value::i32(1)), Value::i32(lanes.width.wrapping_neg()));
    let last_index = builder.zext(builder.udiv(last, Value::i32(lanes.width)), Type::i64());
    let before_end = |dimension: usize, step| builder.sub(sizes[dimension], Value::i32(step));
    let of_last = match lanes.shape {
        GroupShape::WholeRows => [before_end(0, lanes.width), before_end(1, 1), before_end(2, 1)],
        GroupShape::OneRow => [last, Value::i32(0), Value::i32(0)],
        GroupShape::ShortRows(_) | GroupShape::Any => {
            let row = builder.udiv(last, sizes[0]);
            [builder.urem(last, sizes[0]), builder.urem(row, sizes[1]), builder.udiv(row, sizes[1])]
        }
    };
    builder.branch(round);

    builder.move_to_end(round);
    let starts = builder.phi(Type::bool(), &[(fresh, entry), (Value::bool(false), settled)]);
    let releases = builder.phi(Type::bool(), &[(fresh, entry)]);
    // A sub-group may run if its point differs from `DONE` in one of these bits.
    let runnable_mask = builder.select(releases, word.all_ones(), Value::i32(!DONE));
    // The first round starts from no stored point.
    const _: () = assert!(START == 0);
    let kept_bits = builder.select(starts, word.zero(), word.all_ones());
    let directed = |up, down| if sub_group.suspends { builder.select(starts, up, down) } else { up };
    let origin = of_last.map(|value| directed(Value::i32(0), value));
    let (first_index, index_step) =
        (directed(Value::i64(0), last_index), directed(Value::i64(1), Type::i64().all_ones()));
    builder.branch(visit);

    builder.move_to_end(visit);
    let [x, y, z] = origin.map(|value| builder.phi(word, &[(value, round)]));
    let index = builder.phi(Type::i64(), &[(first_index, round)]);
    let any_point = builder.phi(word, &[(Value::i32(0), round)]);
    let all_points = builder.phi(word, &[(Value::i32(DONE), round)]);
    let any_done = builder.phi(Type::bool(), &[(Value::bool(false), round)]);
    let first = builder.mul(builder.trunc(index, word), Value::i32(lanes.width));
    let in_state =
        |start, stride| builder.offset(state, builder.add(builder.mul(index, Value::i64(stride)), Value::i64(start)));
    let (point_place, frame) = (in_state(layout.points, 4), in_state(layout.frames, layout.stride));
    let is = |kind: Suspension, point| builder.is_not_zero(builder.and(point, Value::i32(kind as u32)));
    let (point, may_run) = if sub_group.suspends {
        let point = builder.and(builder.load(word, point_place), kept_bits);
        (point, builder.is_not_zero(builder.and(builder.xor(point, Value::i32(DONE)), runnable_mask)))
    } else {
        (Value::i32(START), Value::bool(true))
    };
    builder.branch_if(may_run, run, next);

    builder.move_to_end(run);
    let mask_type = Type::int(lanes.width);
    let absent = builder.apply("llvm.usub.sat", &[builder.add(first, Value::i32(lanes.width)), work_items]);
    let mask = builder.lshr(mask_type.all_ones(), builder.trunc(absent, mask_type));
    let private = builder.offset(frame, Value::i64(layout.private));
    let reached =
        builder.call(sub_group.function, &[mask, launch, group, state, first, x, y, z, point, frame, private]);
    if sub_group.suspends {
        builder.store(reached, point_place);
    }
    builder.branch(next);

    builder.move_to_end(next);
    let point =
        if sub_group.suspends { builder.phi(word, &[(point, visit), (reached, run)]) } else { Value::i32(DONE) };
    let rows = if let GroupShape::ShortRows(length) = lanes.shape { lanes.width / length } else { 1 };
    let mut carry = Value::bool(true);
    // A step down from 0 also gives a number that is too large.
    let signed = |step: u32| directed(Value::i32(step), Value::i32(step.wrapping_neg()));
    for (coordinate, size, step) in [(x, sizes[0], lanes.width), (y, sizes[1], rows), (z, sizes[2], 1)] {
        let moved = builder.select(carry, builder.add(coordinate, signed(step)), coordinate);
        carry = builder.uge(moved, size);
        let wrapped = directed(Value::i32(0), builder.apply("llvm.usub.sat", &[size, Value::i32(step)]));
        coordinate.add_incoming(builder.select(carry, wrapped, moved), next);
    }
    let following = builder.add(index, index_step);
    let (points, common_bits) = (builder.or(any_point, point), builder.and(all_points, point));
    let some_done = builder.or(any_done, builder.eq(point, Value::i32(DONE)));
    [(index, following), (any_point, points), (all_points, common_bits), (any_done, some_done)]
        .iter()
        .for_each(|(phi, value)| phi.add_incoming(*value, next));
    builder.branch_if(builder.ugt(following, last_index), end, visit);

    builder.move_to_end(end);
    let done = builder.eq(common_bits, Value::i32(DONE));
    builder.branch_if(is(Suspension::Yield, points), exit, settled);
    builder.move_to_end(settled);
    let all_have_arrived = builder.not(is(Suspension::Pause, points));
    releases.add_incoming(all_have_arrived, settled);
    if checks_barriers && sub_group.suspends {
        let trap = builder.cast(Opcode::LLVMIntToPtr, Value::i64(MISSED_BARRIER_ADDRESS as u64), state.ty());
        let is_missed = builder.and(builder.and(some_done, all_have_arrived), builder.not(done));
        builder.load(Type::i8(), builder.select(is_missed, trap, state)).set_volatile(true);
    }
    builder.branch_if(done, exit, round);
    builder.move_to_end(exit);
    builder.ret(Some(done));
}

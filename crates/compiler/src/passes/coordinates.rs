//! Computes `threadIdx`, `blockDim` and the lane from what the device provides, and makes every axis a constant.

use anyhow::Result;
use hipze_code_object::convention::Rows;

use super::Unit;
use crate::{
    ir::{Builder, Value},
    primitive::Primitive,
};

type Axes = [Value; 3];

pub fn run(unit: &mut Unit) -> Result<()> {
    for (function, kernel) in unit.kernels() {
        let instructions = function.instructions();
        let builder = Builder::at_start(function.entry());
        let read = |primitive: Primitive| [0, 1, 2].map(|axis| primitive.call(&builder, &[Value::i32(axis)]));
        let (id, size) = (read(Primitive::LocalId), read(Primitive::LocalSize));
        let (block_idx, grid_dim) = (read(Primitive::BlockIdx), read(Primitive::GridDim));
        let lane = builder.and(id[0], Value::i32(kernel.warp_size() - 1));
        let (thread_idx, block_dim) = if kernel.linear {
            // A paired kernel has fewer work-items than threads. The count is used only for a block of one row.
            let given = read(Primitive::HiddenBlockDim);
            unflatten(&builder, id[0], if kernel.paired { given[0] } else { size[0] }, given)
        } else {
            (id, size)
        };

        for call in instructions {
            let [x, y, z] = match Primitive::of(call) {
                Some(Primitive::ThreadIdx) => thread_idx,
                Some(Primitive::BlockDim) => block_dim,
                Some(Primitive::BlockIdx) => block_idx,
                Some(Primitive::GridDim) => grid_dim,
                Some(Primitive::Lane) => {
                    call.replace(lane);
                    continue;
                }
                _ => continue,
            };
            let (builder, axis) = (Builder::before(call), call.operand(0));
            let y_or_z = builder.select(builder.eq(axis, Value::i32(1)), y, z);
            call.replace(builder.select(builder.is_zero(axis), x, y_or_z));
        }
    }
    unit.run_llvm("function(instsimplify,dce)")
}

/// The thread index and block size of a linear kernel. Once [`Rows`] is known, all but one case folds away.
fn unflatten(builder: &Builder, linear: Value, count: Value, [given_x, given_y, given_z]: Axes) -> (Axes, Axes) {
    let (zero, one) = (Value::i32(0), Value::i32(1));
    let rows = Primitive::Rows.call(builder, &[]);
    let [any, single] = [Rows::Any, Rows::One].map(|case| builder.eq(rows, Value::i32(case.constant())));
    let width = builder.select(any, given_x, rows);
    let row = builder.udiv(linear, width);
    let index = [
        builder.select(single, linear, builder.urem(linear, width)),
        builder.select(single, zero, builder.select(any, builder.urem(row, given_y), row)),
        builder.select(any, builder.udiv(row, given_y), zero),
    ];
    let size =
        [builder.select(single, count, width), builder.select(single, one, given_y), builder.select(any, given_z, one)];
    (index, size)
}

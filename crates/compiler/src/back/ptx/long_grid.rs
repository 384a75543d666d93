//! Grids with more blocks along y or z than CUDA's 65,535.
//!
//! The driver launches such a grid with the counts of that axis and of x exchanged. A block's linear index in the
//! launched grid is used as its linear index in the real one, so blocks still start in the order of their indices. With a
//! real grid of 2 by 70,000, launched block (5, 0) is real block (1, 2).

use crate::{
    ir::{Builder, Module, Type, Value},
    primitive::Primitive,
};

pub fn restore_coordinates(module: &Module, long_axis: usize) {
    for call in module.definitions().into_iter().flat_map(Value::instructions).collect::<Vec<_>>() {
        let Some(primitive @ (Primitive::BlockIdx | Primitive::GridDim)) = Primitive::of(call) else { continue };
        let (builder, axis) = (Builder::before(call), call.operand(0).as_u64().unwrap_or(0) as usize);
        let launched = |primitive: Primitive| {
            [0, 1, 2].map(|axis| builder.zext(primitive.call(&builder, &[Value::i32(axis)]), Type::i64()))
        };
        let (ids, mut counts) = (launched(Primitive::BlockIdx), launched(Primitive::GridDim));
        let place =
            [1, 0].into_iter().fold(ids[2], |outer, axis| builder.add(builder.mul(outer, counts[axis]), ids[axis]));
        counts.swap(0, long_axis);
        let result = if primitive == Primitive::GridDim {
            counts[axis]
        } else {
            builder.urem(counts[..axis].iter().fold(place, |rest, &count| builder.udiv(rest, count)), counts[axis])
        };
        call.replace(builder.resize(result, Type::i32(), false));
    }
}
